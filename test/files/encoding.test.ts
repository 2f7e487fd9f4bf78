import assert from 'node:assert/strict';
import { Readable } from 'node:stream';
import { decode, decodeStream, encode, resolveEncoding } from '../../src/files/encoding';

/** The values of `files.encoding`. */
const NAMES = `utf8 utf8bom utf16le utf16be windows1252 iso88591 iso88593 iso885915 macroman cp437
  windows1256 iso88596 windows1257 iso88594 iso885914 windows1250 iso88592 cp852 windows1251 cp866
  cp1125 iso88595 koi8r koi8u iso885913 windows1253 iso88597 windows1255 iso88598 iso885910
  iso885916 windows1254 iso88599 windows1258 gbk gb18030 cp950 big5hkscs shiftjis eucjp euckr
  windows874 iso885911 koi8ru koi8t gb2312 cp865 cp850 cp857`.split(/\s+/);

describe('Encodings', () => {
  it("go by each of VS Code's names", () => {
    for (const name of NAMES)
      assert.equal(decode(encode('a\\b\r\n', name), name), 'a\\b\r\n', name);
  });

  it('follow the bytes in whether there is a BOM', () => {
    assert.equal(resolveEncoding(encode('é', 'utf8bom'), 'gbk'), 'utf8bom');
    assert.equal(resolveEncoding(encode('é', 'utf8'), 'utf8bom'), 'utf8');
    assert.equal(decode(encode('é', 'utf16be'), 'gbk'), 'é');
  });

  it('decode a character that is split between chunks', async () => {
    const samples = { utf8bom: '中😀', utf16le: '中😀', utf16be: '中😀', gbk: '中文' };
    for (const [name, sample] of Object.entries(samples)) {
      const chunks = Readable.from([...encode(sample, name)].map((byte) => Buffer.of(byte)));
      let text = '';
      for await (const piece of decodeStream(chunks, name)) text += piece;
      assert.equal(text, sample, name);
    }
  });
});
