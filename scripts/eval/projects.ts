export type Files = Record<string, string>;

export interface Project {
  files: Files;
  /** Tests that the agent never sees, with other inputs than the visible ones. */
  hidden: { name: string; text: string; command: string };
}

export const SHOP: Project = {
  files: {
    'README.md':
      '# Shop\n\nPrices the baskets of a tea shop. All amounts are in cents.\n\nRun the tests with `npm test`.\n',
    'package.json': `{
  "name": "shop",
  "version": "3.8.1",
  "scripts": { "test": "tsx test.ts" }
}
`,
    'src/config.ts': `export const PORT = 7342;
export const FREE_SHIPPING_FROM = 5000;
export const SHIPPING_FEE = 490;
`,
    'src/basket.ts': `export interface Item {
  price: number;
  count: number;
}

export function subtotal(items: Item[]): number {
  return items.reduce((sum, item) => sum + item.price * item.count, 0);
}
`,
    'src/shipping.ts': `import { FREE_SHIPPING_FROM, SHIPPING_FEE } from './config';

export function shippingCost(amount: number): number {
  return amount >= FREE_SHIPPING_FROM ? 0 : SHIPPING_FEE;
}
`,
    'src/offers.ts': `const PERCENT_OFF: Record<string, number> = { OOLONG: 35, SENCHA: 10 };

export function applyCoupon(amount: number, code: string): number {
  const percent = PERCENT_OFF[code] ?? 0;
  return amount - Math.round((amount * percent) / 100);
}
`,
    'src/checkout.ts': `import { subtotal, type Item } from './basket';
import { applyCoupon } from './offers';
import { shippingCost } from './shipping';

export function total(items: Item[], code = ''): number {
  if (items.length === 0) throw new Error('Nothing to brew');
  const amount = applyCoupon(subtotal(items), code);
  return amount + shippingCost(amount);
}
`,
    'test.ts': `import assert from 'node:assert/strict';
import { subtotal } from './src/basket';
import { applyCoupon } from './src/offers';
import { shippingCost } from './src/shipping';

assert.equal(subtotal([{ price: 300, count: 2 }]), 600);
assert.equal(shippingCost(5000), 0);
assert.equal(applyCoupon(1000, 'SENCHA'), 900);
console.log('All tests pass.');
`,
  },
  hidden: {
    name: 'hidden.ts',
    command: 'tsx hidden.ts',
    text: `import assert from 'node:assert/strict';
import { subtotal } from './src/basket';
import { total } from './src/checkout';
import { PORT } from './src/config';
import { applyCoupon } from './src/offers';
import { shippingCost } from './src/shipping';
import './test';

assert.equal(PORT, 7342);
assert.equal(subtotal([{ price: 7, count: 3 }, { price: 5, count: 4 }]), 41);
assert.deepEqual([4999, 5000, 5001].map(shippingCost), [490, 0, 0]);
assert.deepEqual(['OOLONG', 'SENCHA', 'NONE'].map((code) => applyCoupon(200, code)), [130, 180, 200]);
assert.equal(total([{ price: 1000, count: 2 }], 'SENCHA'), 2290);
`,
  },
};

export const LIBRARY: Project = {
  files: {
    'README.md':
      '# Library\n\nLends books and charges fines. Maintained by Ines Okafor.\n\nRun the tests with `python3 -m unittest`.\n',
    'library/__init__.py': '',
    'library/settings.py': `LOAN_DAYS = 23
MAX_BOOKS = 6
DATABASE = "stacks.sqlite"
`,
    'library/fines.py': `DAILY_FINE = 15
MAX_FINE = 840


def late_fee(days_late):
    return min(max(days_late, 0) * DAILY_FINE, MAX_FINE)
`,
    'library/text.py': `def slug(title):
    return "-".join(title.lower().split())
`,
    'library/loans.py': `from library.fines import late_fee
from library.settings import LOAN_DAYS, MAX_BOOKS


class ShelfLocked(Exception):
    pass


def can_borrow(books_held):
    return books_held < MAX_BOOKS


def borrow(books_held):
    if not can_borrow(books_held):
        raise ShelfLocked()
    return books_held + 1


def amount_due(days_kept):
    return late_fee(days_kept - LOAN_DAYS)
`,
    'test_library.py': `import unittest

from library import fines, loans, text


class LibraryTest(unittest.TestCase):
    def test_fee(self):
        self.assertEqual(fines.late_fee(2), 30)

    def test_limit(self):
        self.assertFalse(loans.can_borrow(6))

    def test_slug(self):
        self.assertEqual(text.slug("Moby Dick"), "moby-dick")
`,
  },
  hidden: {
    name: 'hidden.py',
    command: 'python3 -B hidden.py',
    text: `import unittest

from library import fines, loans, settings, text
from test_library import LibraryTest

assert [fines.late_fee(days) for days in (-3, 5, 400)] == [0, 75, 840]
assert [loans.can_borrow(books) for books in (0, 5, 6, 7)] == [True, True, False, False]
assert (loans.borrow(2), loans.amount_due(26), settings.LOAN_DAYS) == (3, 45, 23)
assert text.slug("The  Old MAN") == "the-old-man"
unittest.main()
`,
  },
};
