import { said } from '../../../test/support/conversations';
import { ECHO, measureLoop, PROMPT, type Job, type Loop } from './job';
import { windowOn } from './window';

const loop: Loop = async ({ steps, contextWindow }, baseUrl, echo) => {
  const { settings, services, conversations } = windowOn(baseUrl, contextWindow);
  settings.maxSteps = steps + 1;
  services.outsideTools = async () => [
    { ...ECHO, readOnly: true, run: async (input) => ({ text: echo(input) }) },
  ];
  const { text, cause } = await conversations.open().send(said(PROMPT));
  return cause ?? text;
};

export const measure = (job: Job) => measureLoop(loop, job);
