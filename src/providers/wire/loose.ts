import { isRecord } from '../../common/json';

// Any field of a stream may be missing, null or of another type than its API says.

export function asRecord(value: unknown): Record<string, unknown> {
  return isRecord(value) ? value : {};
}

export function asRecords(value: unknown): Record<string, unknown>[] {
  return Array.isArray(value) ? value.filter(isRecord) : [];
}

export function asText(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

export function asAmount(value: unknown): number | undefined {
  return typeof value === 'number' && value >= 0 ? value : undefined;
}

/** Arguments come as JSON text, or from some servers as the object itself. */
export function asArguments(value: unknown): string {
  return isRecord(value) ? JSON.stringify(value) : asText(value);
}
