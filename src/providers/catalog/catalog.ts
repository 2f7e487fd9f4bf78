import type { Facts, Profile } from '../profile';
import { isLocal, usesHttp, type Endpoint } from '../transport/endpoint';
import { OLLAMA_DEFAULT_WINDOW } from '../truncation';
import { describeModel } from './discovery';
import { lookUp } from './table';

const DESCRIBE_MS = 2000;
const LOAD_MS = 120_000;

interface Known {
  /** From the server, over the bundled table. Unset until the server has been asked. */
  reported?: Facts;
  /** From requests that failed, which outweigh all that is claimed. */
  learned?: Facts;
}

/** What each model can do: by its profile, then its server's own report, then the bundled table. */
export class Catalog {
  private readonly known = new Map<string, Known>();

  /** Completes the profile with what is known so far, and asks nothing. */
  peek(written: Profile): Profile {
    const { reported = {}, learned } = this.find(written);
    const profile = { ...reported, ...written, ...learned };
    if (!reported.truncates) return profile;
    // Ollama keeps only the window that it loaded, whatever the profile says.
    const wanted = profile.contextWindow ?? OLLAMA_DEFAULT_WINDOW;
    return { ...profile, contextWindow: Math.min(wanted, reported.contextWindow ?? wanted) };
  }

  /** Asks the server once, or each time if it truncates: a restart may have changed its window. */
  async complete(endpoint: Endpoint): Promise<Profile> {
    const { profile } = endpoint;
    const known = this.find(profile);
    if (!usesHttp(profile) || (known.reported && !known.reported.truncates))
      return this.peek(profile);
    const [described, { contextWindow }] = await Promise.all([describe(endpoint), lookUp(profile)]);
    const listed = contextWindow ? { contextWindow } : {};
    // A server that is down is asked again next time.
    if (described) known.reported = { ...listed, ...described };
    return { ...listed, ...this.peek(profile) };
  }

  report(written: Profile, facts: Facts): void {
    this.find(written).reported = facts;
  }

  learn(written: Profile, facts: Facts): void {
    const known = this.find(written);
    known.learned = { ...known.learned, ...facts };
  }

  forget(): void {
    this.known.clear();
  }

  /** Editing any of these fields in a profile discards what was learned about its model. */
  private find({ provider, baseUrl, model, contextWindow, vision, thinking }: Profile): Known {
    const key = JSON.stringify([provider, baseUrl, model, contextWindow, vision, thinking]);
    const known = this.known.get(key) ?? {};
    this.known.set(key, known);
    return known;
  }
}

async function describe(endpoint: Endpoint, limitMs = DESCRIBE_MS): Promise<Facts | undefined> {
  const signal = AbortSignal.timeout(limitMs);
  const facts = await describeModel(endpoint, signal).catch(() => undefined);
  // Ollama chooses the window as it loads the model, for which the run would wait anyway.
  if (facts?.truncates && signal.aborted && limitMs < LOAD_MS) return describe(endpoint, LOAD_MS);
  if (!signal.aborted || facts?.truncates) return facts;
  // A slow local server may be an Ollama, so it is asked again. A hosted one would hold up every run.
  return isLocal(endpoint.profile) ? undefined : {};
}
