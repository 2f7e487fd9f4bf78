// The process that is killed. It prints a line at each update, and the index of each stored entry.
import { writeSync } from 'node:fs';
import { constants } from 'node:os';
import { connect } from '../../src/providers/connect';
import { withRetry } from '../../src/providers/transport/retry';
import { openWindow, said } from '../support/conversations';
import { filesIn } from './files';

const { storage, folder, profile } = JSON.parse(process.argv[2]!);
const window = openWindow(storage, filesIn(folder), profile);
const provider = withRetry(connect(profile, undefined), 1);
window.services.connect = async () => ({ profile, provider, contextWindow: 128_000 });

const conversation = window.conversations.open('soak');
conversation.on('update', (update) => writeSync(1, `${'index' in update ? update.index : ''}\n`));
void conversation.send(said('Raise the versions.')).then(({ cause }) => {
  process.exit(String(cause).includes('EFBIG') ? constants.errno.EFBIG : 0);
});
