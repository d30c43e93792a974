// Exact fractions, so that 2r = 3d is a tie and an exponent prints as 16/7.

const MOST_DIGITS = 1000;
const DECIMAL = String.raw`(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,4})?`;
const NUMBER = new RegExp(String.raw`^([-+]?${DECIMAL})(?:([/^])(${DECIMAL}))?$`);

const magnitude = (whole) => (whole < 0n ? -whole : whole);

class Fraction {
  constructor(top, bottom = 1n) {
    let [common, rest] = [magnitude(top), magnitude(bottom)];
    while (rest) [common, rest] = [rest, common % rest];
    if (bottom < 0n) common = -common;
    this.top = top / common;
    this.bottom = bottom / common;
  }

  /** Reads 2, 1/2, 0.5, 1e6 or 10^6, as the command line does. Null for anything else. */
  static read(text) {
    const match = text.length <= 2 * MOST_DIGITS && NUMBER.exec(text);
    if (!match) return null;
    const [first, second] = [match[1], match[3] ?? "1"].map((decimal) => {
      const [mantissa, exponent = 0] = decimal.split(/e/i);
      const [whole, places = ""] = mantissa.split(".");
      const shift = BigInt(Number(exponent) - places.length);
      const digits = BigInt(whole + places);
      return shift < 0n ? new Fraction(digits, 10n ** -shift) : new Fraction(digits * 10n ** shift);
    });
    const number = match[2] === "/" ? second.inverse?.times(first) : first.power(second);
    return number && number.digits <= MOST_DIGITS ? number : null;
  }

  get sign() {
    return Math.sign(Number(this.top));
  }

  get isWhole() {
    return this.bottom === 1n;
  }

  get digits() {
    return Math.max(String(magnitude(this.top)).length, String(this.bottom).length);
  }

  /** Whether floats hold both parts exactly. */
  get isSmall() {
    return Number.isSafeInteger(Number(this.top)) && Number.isSafeInteger(Number(this.bottom));
  }

  get inverse() {
    return this.top ? new Fraction(this.bottom, this.top) : null;
  }

  get negative() {
    return new Fraction(-this.top, this.bottom);
  }

  get floor() {
    const isRoundedUp = this.top < 0n && !this.isWhole;
    return new Fraction(this.top / this.bottom - (isRoundedUp ? 1n : 0n));
  }

  /** The log of the absolute value, also where a float would overflow. */
  get log() {
    if (this.isSmall) return Math.log(Math.abs(this.number));
    const [top, bottom] = [magnitude(this.top), this.bottom].map(String);
    const dropped = (digits) => Math.max(0, digits.length - 20);
    const ratio = Number(top.slice(0, 20)) / Number(bottom.slice(0, 20));
    return Math.log(ratio) + (dropped(top) - dropped(bottom)) * Math.LN10;
  }

  get number() {
    const isShort = this.isSmall || this.digits < 300;
    return isShort ? Number(this.top) / Number(this.bottom) : this.sign * Math.exp(this.log);
  }

  plus({ top, bottom }) {
    return new Fraction(this.top * bottom + top * this.bottom, this.bottom * bottom);
  }

  times({ top, bottom }) {
    return new Fraction(this.top * top, this.bottom * bottom);
  }

  /** Null unless the exponent is whole, and the result is defined and of a workable length. */
  power(exponent) {
    const count = magnitude(exponent.top);
    if (!exponent.isWhole || Number(count) * this.digits > 20 * MOST_DIGITS) return null;
    const raised = new Fraction(this.top ** count, this.bottom ** count);
    return exponent.sign < 0 ? raised.inverse : raised;
  }

  compare(other) {
    return this.plus(other.negative).sign;
  }

  toString() {
    return this.isWhole ? `${this.top}` : `${this.top}/${this.bottom}`;
  }
}

/** What a text that `Fraction.read` refuses must be instead. */
function whyUnread(text) {
  const match = NUMBER.exec(text.replace(/([eE][-+]?)\d{5,}/g, "$19999"));
  if (!match) return "a number, such as 2, 0.5, 1/3 or 1e6";
  const second = Fraction.read(match[3] ?? "1");
  if (match[2] === "/" && second?.sign === 0) return "a fraction that does not divide by 0";
  if (match[2] === "^" && second && !second.isWhole) return "a power with a whole exponent";
  return `a number of at most ${MOST_DIGITS} digits`;
}
