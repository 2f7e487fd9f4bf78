/** `JSON.stringify` escapes a surrogate only when it is half of a pair. */
const LONE_SURROGATE = /\\ud[89a-f][\da-f]{2}/;

/** The same data without half characters, for which servers refuse the whole request. */
export function toWellFormed<T>(value: T): T {
  const json = JSON.stringify(value);
  if (!LONE_SURROGATE.test(json)) return value;
  const mend = (escape: string) => (LONE_SURROGATE.test(escape) ? '\ufffd' : escape);
  return JSON.parse(json.replace(/\\(u....|.)/g, mend)) as T;
}
