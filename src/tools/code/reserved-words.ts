import { getLanguage } from '../../files/file-kinds';

const SHARED = 'break continue else for if return';
const C = `auto case char const default do double enum extern float goto inline int long register
  short signed sizeof static struct switch typedef union unsigned void volatile while`;
const SCRIPT = `arguments await case catch class const debugger default delete do enum eval export
  extends false finally function implements import in instanceof interface let new null package
  private protected public static super switch this throw true try typeof undefined var void while
  with yield`;

const RESERVED: Record<string, string> = {
  JavaScript: SCRIPT,
  TypeScript: SCRIPT,
  Python: `False None True and as assert async await class def del elif except finally from global
    import in is lambda nonlocal not or pass raise try while with yield`,
  Go: `case chan const default defer fallthrough func go goto import interface map package range
    select struct switch type var`,
  Rust: `Self abstract as async await become box const crate do dyn enum extern false final fn impl
    in let loop macro match mod move mut override priv pub ref self static struct super trait true
    try type typeof unsafe unsized use virtual where while yield`,
  Java: `abstract assert boolean byte case catch char class const default do double enum extends
    false final finally float goto implements import instanceof int interface long native new null
    package private protected public short static strictfp super switch synchronized this throw
    throws transient true try void volatile while`,
  C,
  'C++': `${C} alignas alignof and asm bool catch class concept constexpr decltype delete explicit
    export false friend mutable namespace new noexcept not nullptr operator or private protected
    public requires template this throw true try typeid typename using virtual xor`,
  'C#': `abstract as base bool byte case catch char checked class const decimal default delegate do
    double enum event explicit extern false finally fixed float foreach goto implicit in int
    interface internal is lock long namespace new null object operator out override params private
    protected public readonly ref sbyte sealed short sizeof stackalloc static string struct switch
    this throw true try typeof uint ulong unchecked unsafe ushort using virtual void volatile while`,
};
const TYPESCRIPT_TYPES = 'any bigint boolean never number object string symbol unknown';

/** `token` is the parser's name for what is being renamed. A script's property may be any word. */
export function isReserved(word: string, path: string, token: string | undefined): boolean {
  const words = RESERVED[getLanguage(path)];
  if (!words || (words === SCRIPT && /^(property_identifier|string)|^["']$/.test(token ?? '')))
    return false;
  const types = words === SCRIPT && token === 'type_identifier' ? TYPESCRIPT_TYPES : '';
  return `${SHARED} ${words} ${types}`.split(/\s+/).includes(word);
}
