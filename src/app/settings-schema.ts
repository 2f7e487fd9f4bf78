import * as z from 'zod/mini';

/** A setting's values, each checked, and absent where it is not set. */
interface Values<T> {
  /** The user's own, or else the default. */
  user: T;
  /** What the user set on each side of a remote window, or else the default. */
  sides(): T[];
  workspace(): T | undefined;
}

export interface Definition<T> {
  schema: z.ZodMiniType<T>;
  default: T;
  /** `machine` keeps it out of a workspace's settings in the editor. */
  scope: 'machine' | 'window';
  choose(values: Values<T>): T;
}

/** Only the user can set it. */
function own<T>(schema: z.ZodMiniType<T>, value: NoInfer<T>): Definition<T> {
  return { schema, default: value, scope: 'machine', choose: ({ user }) => user };
}

/** A workspace can set it too. */
function shared<T>(schema: z.ZodMiniType<T>, value: NoInfer<T>): Definition<T> {
  const choose = (values: Values<T>) => values.workspace() ?? values.user;
  return { schema, default: value, scope: 'window', choose };
}

/**
 * A remote window ignores local settings of `machine` scope. So a guard has `window` scope, the
 * workspace's value is ignored, and the strictest of the user's values holds.
 */
function guard<T>(
  schema: z.ZodMiniType<T>,
  value: NoInfer<T>,
  stricter: (a: NoInfer<T>, b: NoInfer<T>) => NoInfer<T>,
): Definition<T> {
  const choose = (values: Values<T>) => values.sides().reduce((a, b) => stricter(a, b));
  return { schema, default: value, scope: 'window', choose };
}

const list = z.array(z.string());
const union = (a: string[], b: string[]) => [...new Set([...a, ...b])];

/** The strictest first. */
const SANDBOXES = ['off', 'read', 'write'] as const;

const SECRET_FILES = [
  '.env',
  '.env.*',
  '*.env',
  '.envrc',
  '!.env*.{example,sample,template,dist}',
  '!{example,sample,template}.env',
  '*.{pem,key,p8,p12,pfx,ppk,jks,keystore}',
  'id_{rsa,dsa,ecdsa,ed25519}',
  '.{netrc,pypirc,pgpass,git-credentials}',
  '.ssh',
  '**/.aws/credentials',
];

/** Every setting, by its name without `loupe.`. A test holds `package.json` to this table. */
export const SETTINGS = {
  // Their entries are checked one by one where they are used, so that a bad one spoils no other.
  profiles: own(z.unknown(), []),
  mcpServers: own(z.unknown(), {}),

  profile: own(z.nullable(z.coerce.string()), ''),
  embeddings: own(z.nullable(z.object({ profile: z.string(), model: z.string() })), null),
  edits: own(z.enum(['ask', 'auto']), 'ask'),
  'commands.allow': own(list, []),
  allowedTools: own(list, []),
  'web.allow': own(list, []),
  'otel.endpoint': own(z.string(), ''),
  'otel.content': own(z.catch(z.boolean(), false), false),
  'otel.headers': own(z.record(z.string(), z.string()), {}),

  systemPrompt: shared(z.string(), ''),
  'context.strategy': shared(z.string(), 'summary'),
  sendKey: shared(z.catch(z.enum(['enter', 'ctrlEnter']), 'enter'), 'enter'),

  maxSteps: guard(z.number().check(z.gte(1)), 50, Math.min),
  // 0 is no cap.
  spendingCap: guard(z.number().check(z.gte(0)), 5, (a, b) => (a && b ? Math.min(a, b) : a || b)),
  // `null` is all tools.
  tools: guard(z.nullable(list), null, (a, b) => a?.filter((it) => b?.includes(it) ?? true) ?? b),
  secretFiles: guard(list, SECRET_FILES, union),
  'commands.deny': guard(list, [], union),
  sandbox: guard(z.enum(SANDBOXES), 'read', (a, b) =>
    SANDBOXES.indexOf(a) < SANDBOXES.indexOf(b) ? a : b,
  ),
  // A workspace can turn it off, but not on.
  'context.editor': {
    ...shared(z.boolean(), true),
    choose: (values) => values.user && values.workspace() !== false,
  } satisfies Definition<boolean>,
};

export type SettingName = keyof typeof SETTINGS;
export type SettingValue<Name extends SettingName> = (typeof SETTINGS)[Name]['default'];
