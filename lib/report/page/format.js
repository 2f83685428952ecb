// Small helpers for elements and numbers. Everything from the report reaches the page through textContent and
// properties, never as markup.

const byId = (id) => document.getElementById(id);

function element(tag, className = "", text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

// Only all and nothing show as 100 and 0.
function percent(part, whole, digits = 1) {
  const step = 10 ** -digits;
  const value = whole ? (100 * part) / whole : 0;
  if (value > 0 && value < step) return `<${step.toFixed(digits)}%`;
  return `${(part < whole ? Math.min(value, 100 - step) : value).toFixed(digits)}%`;
}

const whole = (number) => number.toLocaleString("en-US");
const place = (subject) => (subject?.file ? `${subject.file}:${subject.line}` : "");
