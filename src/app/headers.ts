import { isRecord } from '../common/json';
import {
  expandHeaders,
  listPlaceholders,
  type ExpandedHeaders,
  type PlaceholderKind,
} from '../common/placeholders';
import type { Host } from './host';
import type { Configuration } from './settings';

const CREDENTIAL_HEADER = /auth|key|token|secret|password|cookie/i;
/** After any scheme. A shorter value may be an ordinary word, which must not be hidden. */
const CREDENTIAL = /\S{16,}$/;

/** The secrets and variables that headers in the user's settings name, as in `${secret:team}`. */
export class HeaderSecrets {
  constructor(
    private readonly host: Pick<Host, 'secrets' | 'env'>,
    private readonly configuration: Configuration,
  ) {}

  async resolve(written: Record<string, string> | undefined): Promise<ExpandedHeaders> {
    const { headers, secrets } = await expandHeaders(written, async (kind, name) =>
      kind === 'env' ? this.host.env[name] : this.host.secrets.get(getStorageKey(name)),
    );
    // People also paste a key straight into a header.
    const pasted = Object.entries(headers).flatMap(([name, value]) =>
      CREDENTIAL_HEADER.test(name) ? (CREDENTIAL.exec(value) ?? []) : [],
    );
    return { headers, secrets: [...new Set([...secrets, ...pasted])] };
  }

  /** An empty value removes it. */
  async store(name: string, value: string): Promise<void> {
    const { secrets } = this.host;
    const key = getStorageKey(name);
    await (value ? secrets.store(key, value) : secrets.delete(key));
  }

  listNames(kind: PlaceholderKind): string[] {
    const owners = (['profiles', 'mcpServers'] as const).flatMap((name) =>
      Object.values(this.configuration.get(name) ?? {}).filter(isRecord),
    );
    const traced = this.configuration.getUnchecked('otel.headers');
    return listPlaceholders(kind, [...owners.map(({ headers }) => headers), traced]);
  }
}

/** The prefix keeps a placeholder from naming an API key or a sign-in. */
function getStorageKey(name: string): string {
  return `header ${name}`;
}
