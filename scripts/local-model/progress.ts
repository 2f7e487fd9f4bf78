import { EventEmitter } from 'node:events';

/** What fetching a model is doing, for `npm start` to show in the editor too. */
export const modelProgress = new EventEmitter<{ step: [text: string] }>();
