import * as z from 'zod/mini';
import { tryParse } from '../../common/json';

const SIGN_IN = z.object({
  version: z.literal(1),
  /** Where the tokens came from. They are renewed there, whatever the MCP server says later. */
  issuer: z.string(),
  metadata: z.optional(z.record(z.string(), z.unknown())),
  resource: z.optional(z.string()),
  client: z.looseObject({ client_id: z.string(), client_secret: z.optional(z.string()) }),
  accessToken: z.string(),
  refreshToken: z.optional(z.string()),
  /** What the next sign-in asks for: all that was granted, and what the server has asked for since. */
  scope: z.optional(z.string()),
});

export type SignIn = z.output<typeof SIGN_IN>;

interface SecretStorage {
  get(key: string): PromiseLike<string | undefined>;
  store(key: string, value: string): PromiseLike<void>;
  delete(key: string): PromiseLike<void>;
}

/** Sign-ins by the server's whole address, not its name, which a repository could give to another. */
export class SignInStore {
  constructor(private readonly secrets: SecretStorage) {}

  async get(url: string): Promise<SignIn | undefined> {
    return SIGN_IN.safeParse(tryParse((await this.secrets.get(getKey(url))) ?? '')).data;
  }

  async set(url: string, signIn: SignIn): Promise<void> {
    await this.secrets.store(getKey(url), JSON.stringify(signIn));
  }

  async delete(url: string): Promise<void> {
    await this.secrets.delete(getKey(url));
  }
}

function getKey(url: string): string {
  return `mcp ${new URL(url).href}`;
}
