// Spells a number as numutils.numerals.render does. Digits stay text, so nothing is rounded.
const numerals = (() => {
  const MOST_DIGITS = 60;
  const CHINESE = "零一二三四五六七八九";
  const PLACES = { 京: 16n, 亿: 8n, 万: 4n, 千: 3n, 百: 2n, 十: 1n };

  class Refusal extends Error {}

  function read(typed) {
    const parts = /^([-+]?)([0-9]*)\.?([0-9]*)(?:[eE]([-+]?[0-9]{1,9}))?$/.exec(
      typed.trim().replaceAll("−", "-"),
    );
    if (!parts || !(parts[2] + parts[3])) {
      throw new Refusal(
        "Type a plain number, such as -1234.5: the digits 0 to 9, with no separator between " +
          "groups. The menus then set its script and format.",
      );
    }
    const digits = (parts[2] + parts[3]).replace(/^0+/, "");
    const places = parts[3].length - Number(parts[4] ?? 0);
    if (Math.max(digits.length - places, 1) + Math.max(places, 0) > MOST_DIGITS) {
      throw new Refusal(`This page stops at ${MOST_DIGITS} digits.`);
    }
    const shifted = digits && digits + "0".repeat(Math.max(-places, 0));
    const padded = shifted.padStart(Math.max(places, 0) + 1, "0");
    const point = padded.length - Math.max(places, 0);
    return {
      negative: parts[1] === "-" && digits !== "",
      whole: padded.slice(0, point),
      fraction: padded.slice(point),
    };
  }

  const translate = (text, ten) => text.replace(/[0-9]/g, (digit) => [...ten][digit]);

  function inWords(value) {
    for (const [word, power] of Object.entries(PLACES)) {
      const place = 10n ** power;
      if (value >= place) {
        const rest = value % place;
        const gap = rest > 0n && rest < place / 10n ? "零" : "";
        return inWords(value / place) + word + gap + inWords(rest);
      }
    }
    return value ? CHINESE[value] : "";
  }

  function inChinese({ negative, whole, fraction }) {
    if (whole.length > 32) throw new Refusal("Chinese place words reach only 32 digits.");
    const words = (inWords(BigInt(whole)) || "零").replace(/^一十/, "十");
    return (negative ? "负" : "") + words + (fraction && `点${translate(fraction, CHINESE)}`);
  }

  function grouped(whole, { separator, group_size }) {
    const head = new RegExp(`(?<=[0-9])(?=(?:[0-9]{${group_size}})*[0-9]{3}$)`, "g");
    return whole.replace(head, separator);
  }

  /** `number` comes from `read`, and `format` may be empty. */
  function spell(number, script, format, data) {
    if (script === "Chinese") return inChinese(number);
    const layout = data.formats[format];
    const whole = layout ? grouped(number.whole, layout) : number.whole;
    const fraction = number.fraction && (layout?.decimal ?? ".") + number.fraction;
    return (number.negative ? "-" : "") + translate(whole + fraction, data.scripts[script]);
  }

  return { Refusal, read, spell };
})();
