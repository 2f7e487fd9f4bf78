import { tryParse } from '../../common/json';

/** An error body, whatever the server's own layout. */
export interface Fault {
  status: number;
  /** Every value that is meant for programs: types, codes and reasons, in lower case. */
  codes: string[];
  /** The part of the request that the server blames. */
  param?: string;
  message: string;
  retryAfterMs?: number;
}

const CODE_FIELDS = ['type', 'code', 'error_code', 'errorCode', 'reason', 'status'];
const MESSAGE_FIELDS = ['error', 'message', 'detail', 'msg'];
const MAX_DEPTH = 8;
const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
const DURATION = /(\d+(?:\.\d+)?) ?(ms|s|m|h)/g;
const ASKS_TO_WAIT = /(?:retry|try again) (?:in|after) ((?:[\d.]+ ?[a-z]+)+)/i;

/** An error inside a stream, or sent as a success, takes its status from its codes. */
export function readFault(body: unknown, response?: Response): Fault {
  const fields = listFields(body);
  const read = (...names: string[]) =>
    fields.flatMap(([name, value]) => (names.includes(name) ? [value] : []));
  const codes = read(...CODE_FIELDS).map((code) => code.toLowerCase());
  // A gateway's own message may say only that the server behind it failed, so all are kept.
  const texts = read(...MESSAGE_FIELDS).filter((text) => !/^\s*(<|$)/.test(text));
  const message = [...new Set(texts)].join(': ') || (response?.statusText ?? codes.join(' '));
  const [delay = ASKS_TO_WAIT.exec(message)?.[1]] = read('retryDelay');
  return {
    status: response && !response.ok ? response.status : inferStatus(codes, response?.status),
    codes,
    param: read('param')[0],
    message,
    retryAfterMs: (response && readRetryAfter(response.headers)) ?? parseDuration(delay),
  };
}

/** Servers nest their fields at different depths, and OpenRouter quotes a whole body as `raw`. */
function listFields(value: unknown, name = 'message', depth = 0): [string, string][] {
  if (typeof value === 'string' && name === 'raw') return listFields(tryParse(value) ?? value);
  if (typeof value === 'string' || typeof value === 'number') return [[name, String(value)]];
  if (typeof value !== 'object' || !value || depth > MAX_DEPTH) return [];
  return (
    Object.entries(value)
      // A validation error quotes the request under this name.
      .filter(([key]) => key !== 'input')
      .flatMap(([key, inner]) => listFields(inner, Array.isArray(value) ? name : key, depth + 1))
  );
}

function inferStatus(codes: string[], otherwise = 500): number {
  const number = codes.find((code) => /^[45]\d\d$/.test(code));
  if (number) return Number(number);
  if (codes.some((code) => /^rate_limit|^too_many_requests$/.test(code))) return 429;
  return codes.some((code) => /^invalid_|_policy/.test(code)) ? 400 : otherwise;
}

function readRetryAfter(headers: Headers): number | undefined {
  const after = headers.get('retry-after') ?? '';
  return [
    parseFloat(headers.get('retry-after-ms') ?? ''),
    parseFloat(after) * 1000,
    Date.parse(after) - Date.now(),
  ].find((ms) => ms >= 0);
}

function parseDuration(text = ''): number | undefined {
  const parts = [...text.toLowerCase().replace('milli', 'm').matchAll(DURATION)];
  if (parts.length === 0) return undefined;
  return parts.reduce((ms, [, amount, unit = '']) => ms + Number(amount) * (UNIT_MS[unit] ?? 0), 0);
}
