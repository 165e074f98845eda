// Sums as people read them. A figure is a decimal string, and is never made into a float to be shown.

export const isZero = (figure) => !/[1-9]/.test(figure);
export const currencyOf = ({ invoice, order }) => invoice.currency ?? order.currency;

/** Some currencies have three decimals. Those that have none are often printed with two all the same. */
function decimalsOf(currency) {
  if (!/^[A-Z]{3}$/.test(currency)) return 2;
  return Math.max(2, new Intl.NumberFormat("en", { style: "currency", currency }).resolvedOptions().maximumFractionDigits);
}

/** Gives a function that rounds a sum to whole cents, with a half going away from zero. */
export function rounding(currency) {
  const decimals = decimalsOf(currency);
  return (figure) => {
    const [whole, fraction = ""] = figure.replace("-", "").split(".");
    if (fraction.length <= decimals) return figure;
    const cents = BigInt(whole + fraction.slice(0, decimals)) + (fraction[decimals] >= "5" ? 1n : 0n);
    const digits = String(cents).padStart(decimals + 1, "0");
    return `${cents && figure.startsWith("-") ? "-" : ""}${digits.slice(0, -decimals)}.${digits.slice(-decimals)}`;
  };
}

export const signed = (figure) => (isZero(figure) || figure.startsWith("-") ? figure : `+${figure}`);
export const groupedIban = (iban) => iban.replaceAll(" ", "").replace(/.{4}(?!$)/g, "$& ");
export const withCurrency = (figure, currency) => (currency ? `${figure}\u00a0${currency}` : figure);
