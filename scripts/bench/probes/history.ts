import assert from 'node:assert/strict';
import { History } from '../../../src/conversation/store/history';
import { costOf } from './cost';

export async function measure({ storage }: { storage: string }) {
  const history = new History(() => [storage]);
  const find = (query: string, count: number) =>
    costOf(async () => assert.equal((await history.find(query)).length, count));
  return {
    list: await find('', 1000),
    listAgain: await find('', 1000),
    common: await find('discounts', 100),
    rare: await find('needle', 1),
  };
}
