const encoded = new WeakMap<object, Buffer>();

/**
 * Request options that hand either SDK the body as bytes. Writing the whole history as JSON is the
 * largest cost of a step, so each of its items, which never change, is written once.
 * Without it the loop misses its targets for CPU and memory.
 */
export function encodeBody<Field extends string>(
  body: Partial<Record<Field, unknown>>,
  field: Field,
): { body: Buffer; headers: Record<string, string> } {
  const { [field]: history, ...rest } = body;
  const items = history as object[];
  const start = Buffer.from(
    `${JSON.stringify(rest).slice(0, -1)},"${field}":[${JSON.stringify(items[0])}`,
  );
  const pieces = items.map((item, index) => (index === 0 ? start : afterComma(item)));
  pieces.push(Buffer.from(']}'));
  return {
    body: Buffer.concat(pieces),
    headers: { 'content-type': 'application/json' },
  };
}

function afterComma(item: object): Buffer {
  let bytes = encoded.get(item);
  if (!bytes) encoded.set(item, (bytes = Buffer.from(`,${JSON.stringify(item)}`)));
  return bytes;
}
