// What a review needs only once the agent has changed a file. It is read on first use.
export { fileDiff } from '../../workspace/file-diff';
export { followMoves } from '../../workspace/moves';
export { keep, pendingChanges, reject } from '../../workspace/pending';
export { removeDraft, tornFiles } from '../../workspace/recovery';
export { reverse, runsTo } from '../../workspace/undo';
export { openReader } from '../open-reader';
export { HunkMarks } from './hunk-marks';
export { describeReports, newsOfRejection, newsOfReversal, succeeded } from './reports';
