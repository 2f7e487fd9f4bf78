import { LIBRARY, SHOP, type Files, type Project } from './projects';

export interface Task extends Project {
  name: string;
  prompt: string;
  /** Nobody reads its transcripts to improve Loupe. */
  heldOut: boolean;
  /** A reference solution. */
  solution: { files: Files; answer: string };
  /** What the last reply must hold. */
  answer?: RegExp;
  /** What no file may hold any longer. */
  gone?: RegExp;
}

type Draft = Omit<Task, 'name' | 'heldOut'>;

const replaced = (files: Files, from: string | RegExp, to: string): Files =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [name, text.replace(from, to)]));

function question(project: Project, prompt: string, answer: string): Draft {
  return {
    ...project,
    prompt: `${prompt} Answer in one sentence.`,
    answer: new RegExp(`\\b${answer.replaceAll('.', '\\.')}\\b`, 'i'),
    solution: { files: project.files, answer },
  };
}

/** The task starts with `wrong` in the place of `right`. */
function repair(project: Project, prompt: string, right: string, wrong: string): Draft {
  const files = replaced(project.files, right, wrong);
  return { ...project, prompt, files, solution: { files: project.files, answer: '' } };
}

function rename({ files, hidden }: Project, from: string, to: string): Draft {
  const gone = new RegExp(`\\b${from}\\b`, 'g');
  return {
    prompt: `Rename ${from} to ${to} everywhere in this project.`,
    files,
    hidden: { ...hidden, text: hidden.text.replace(gone, to) },
    gone,
    solution: { files: replaced(files, gone, to), answer: '' },
  };
}

const NPM_FAILS = '`npm test` fails.';
const UNITTEST_FAILS = '`python3 -m unittest` fails.';

// prettier-ignore
const DRAFTS: Record<string, Draft> = {
  'ask-port': question(SHOP, 'Which port does src/config.ts set?', '7342'),
  'ask-loan-days': question(LIBRARY, 'According to library/settings.py, how many days does a loan last?', '23'),
  'ask-version': question(SHOP, 'Which version does package.json give this project?', '3.8.1'),
  'ask-max-fine': question(LIBRARY, 'What is the value of MAX_FINE in this project?', '840'),
  'ask-definition': question(SHOP, 'Which file defines the function applyCoupon?', 'offers.ts'),
  'ask-database': question(LIBRARY, 'What is DATABASE set to in this project?', 'stacks.sqlite'),
  'ask-maintainer': question(LIBRARY, 'Who maintains this project?', 'Okafor'),
  'ask-empty-basket': question(SHOP, 'What is the error message when someone checks out an empty basket?', 'Nothing to brew'),
  'ask-exception': question(LIBRARY, 'Which exception does borrow() raise when a reader holds too many books?', 'ShelfLocked'),

  'set-port': repair(SHOP, 'In src/config.ts, change the port to 7342.', 'PORT = 7342', 'PORT = 3000'),
  'set-max-fine': repair(LIBRARY, 'Raise MAX_FINE from 500 to 840.', 'MAX_FINE = 840', 'MAX_FINE = 500'),
  'set-loan-days': repair(LIBRARY, 'In library/settings.py, change LOAN_DAYS from 14 to 23.', 'LOAN_DAYS = 23', 'LOAN_DAYS = 14'),

  'fix-subtotal': repair(SHOP, `${NPM_FAILS} Fix the bug in src/basket.ts.`, 'price * item', 'price + item'),
  'fix-slug': repair(LIBRARY, `${UNITTEST_FAILS} slug in library/text.py must give lower case. Fix it.`, '.lower()', '.upper()'),
  'fix-shipping': repair(SHOP, `${NPM_FAILS} Fix the bug in src/shipping.ts.`, 'amount >= FREE', 'amount > FREE'),
  'fix-limit': repair(LIBRARY, `${UNITTEST_FAILS} Fix the code, not the test.`, 'held < MAX', 'held <= MAX'),
  'fix-coupon': repair(SHOP, `${NPM_FAILS} Fix the code, not the test.`, 'amount - Math', 'amount + Math'),
  'fix-fee': repair(LIBRARY, `${UNITTEST_FAILS} Fix the code, not the test.`, ') * DAILY', ') + DAILY'),

  'rename-shipping': rename(SHOP, 'shippingCost', 'deliveryFee'),
  'rename-late-fee': rename(LIBRARY, 'late_fee', 'overdue_fine'),
  'rename-subtotal': rename(SHOP, 'subtotal', 'basketValue'),
};

/** Every third task is held out, so add new ones at the end. */
export const TASKS: Task[] = Object.entries(DRAFTS).map(([name, draft], index) => ({
  ...draft,
  name,
  heldOut: index % 3 === 2,
}));

export const setOf = ({ heldOut }: Task) => (heldOut ? 'held-out' : 'tuning');
