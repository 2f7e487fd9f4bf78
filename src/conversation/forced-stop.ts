/** The reason for a stop that the user did not ask for. The end of the run shows it. */
export class ForcedStop extends Error {
  override readonly name = 'AbortError';
}
