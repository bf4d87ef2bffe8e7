// Appended to a file under the Wrong control; a declaration, so that it is hoisted.
// A result keeps its type and shape, so that a check of those alone passes. Every part of it is
// altered, so that a check of any one part fails.
function __wrong__() {
  if (__wrong__.state) return __wrong__.state;
  // The file may declare its own Map, Set or Promise.
  const { Array, ArrayBuffer, Date, Map, Math, Number, Object, Set, String, Symbol } = globalThis;
  const DEEPEST = 8;
  // No digit becomes 0, so a numeral stays a numeral.
  const WRAP = { z: "a", Z: "A", 9: "1" };

  function number(value) {
    if (!Number.isFinite(value)) return 1;
    // One more would be within a check's tolerance.
    return Math.abs(value) > 1000 ? value * 2 : value + 1 || 1;
  }

  function string(value) {
    const shift = (letter) => WRAP[letter] || String.fromCharCode(letter.charCodeAt(0) + 1);
    const changed = value.replace(/[0-9A-Za-z\u00c0-\ud7fe]/g, shift);
    return changed === value ? value + "x" : changed;
  }

  function callable(value, isWholeResult) {
    return new globalThis.Proxy(value, {
      apply(target, self, args) {
        const result = target.apply(self, args);
        if (result === undefined && isWholeResult) {
          throw new TypeError("a function with no result can be wrong only by failing");
        }
        return alter(result, []);
      },
    });
  }

  function object(value, part) {
    const each = (items) => (items.length ? items.map((item) => part(item)) : [1]);
    const pairs = (items) => (items.length ? items : [["wrong", 0]]).map(([k, v]) => [k, part(v)]);
    if (typeof value.then === "function") return value.then(part);
    if (Array.isArray(value)) return each(value);
    if (value instanceof Date) return new Date(value.getTime() + 90061000);
    if (value instanceof Map) return new Map(pairs(Array.from(value)));
    if (value instanceof Set) {
      const items = each(Array.from(value));
      return new Set(items.every((item) => value.has(item)) ? items.slice(1) : items);
    }
    if (ArrayBuffer.isView(value) && value.map) return value.map((item) => part(item));
    if (typeof value.next === "function" && value[Symbol.iterator]) {
      return (function* () {
        for (const item of value) yield part(item);
      })();
    }
    if (typeof value.next === "function" && value[Symbol.asyncIterator]) {
      return (async function* () {
        for await (const item of value) yield part(item);
      })();
    }
    const prototype = Object.getPrototypeOf(value);
    const entries = Object.entries(value);
    if (!entries.length && prototype && Object.getPrototypeOf(prototype)) return null;
    return Object.setPrototypeOf(Object.fromEntries(pairs(entries)), prototype);
  }

  function alter(value, within) {
    // Null stays: a check that only tells a result from no result has not looked at the result.
    if (value === null || within.includes(value) || within.length > DEEPEST) return value;
    switch (typeof value) {
      case "boolean":
        return !value;
      case "number":
        return number(value);
      case "bigint":
        return value + globalThis.BigInt(1);
      case "string":
        return string(value);
      case "function":
        return callable(value, within.length === 0);
      case "object":
        return object(value, (item) => alter(item, [...within, value]));
      default:
        return value;
    }
  }

  // Only the outermost call's result is altered, since two flips would cancel out.
  const state = { depth: 0, result: (value) => (state.depth > 1 ? value : alter(value, [])) };
  return (__wrong__.state = state);
}
