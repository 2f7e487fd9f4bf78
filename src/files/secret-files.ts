import picomatch from 'picomatch';

/**
 * Tests paths that are relative to a root, ignoring case. A glob without a slash matches at any
 * depth, a folder's glob covers its contents, and `!` makes an exception.
 */
export function secretMatcher(globs: readonly string[]): (path: string) => boolean {
  const isListed = matcher(globs.filter((glob) => !glob.startsWith('!')));
  const isExcepted = matcher(globs.filter((glob) => glob[0] === '!').map((glob) => glob.slice(1)));
  return (path) => isListed(path) && !isExcepted(path);
}

function matcher(globs: string[]): (path: string) => boolean {
  const patterns = globs
    .map((glob) => glob.trim().replace(/\/$/, ''))
    .filter(Boolean)
    .map((glob) => (glob.includes('/') ? glob.replace(/^\.?\//, '') : `**/${glob}`))
    .flatMap((glob) => [glob, `${glob}/**`])
    .map((glob) => picomatch.makeRe(glob, { dot: true, flags: 'is' }));
  return (path) => patterns.some((pattern) => pattern.test(path));
}
