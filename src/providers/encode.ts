const encoded = new WeakMap<object, Buffer>();

/**
 * Request options that hand either SDK the body as bytes. Writing the whole history as JSON is the
 * largest cost of a step, so each of its items, which never change, is written once.
 */
export function preEncoded<Field extends string>(
  body: Partial<Record<Field, unknown>>,
  field: Field,
): { body: Buffer; headers: Record<string, string> } {
  const { [field]: history, ...rest } = body;
  const [first, ...others] = history as object[];
  const start = Buffer.from(
    `${JSON.stringify(rest).slice(0, -1)},"${field}":[${JSON.stringify(first)}`,
  );
  return {
    body: Buffer.concat([start, ...others.map(afterComma), Buffer.from(']}')]),
    headers: { 'content-type': 'application/json' },
  };
}

function afterComma(item: object): Buffer {
  const bytes = encoded.get(item) ?? Buffer.from(`,${JSON.stringify(item)}`);
  encoded.set(item, bytes);
  return bytes;
}
