import * as z from 'zod/mini';
import type { Answer } from '../common/question';
import type { ToolContext, ToolOutput } from '../kernel/tool';
import { defineTool, type ToolDefinition } from './define-tool';

const MAX_OPTIONS = 8;

export const NO_ANSWER = 'The user gave no answer.';

/** A question of the model's own. */
export interface UserQuestion {
  kind: 'ask';
  question: string;
  options: string[];
}

export type UserAnswer = Answer & { text?: string };

export interface AnswerDetails {
  kind: 'answer';
  question: string;
  answer?: string;
}

export type AskUser = (question: UserQuestion, call: ToolContext) => Promise<UserAnswer>;

/** Without `ask`, nobody is there to answer. */
export function askUserTool(ask: AskUser | undefined): ToolDefinition {
  return defineTool({
    description: 'Ask the user for a decision that only they can make.',
    input: { question: z.string(), options: z.optional(z.array(z.string())) },
    example: { question: 'Which database?', options: ['Postgres', 'SQLite'] },
    async run({ question, options: given = [] }, call): Promise<ToolOutput> {
      const options = [...new Set(given.map((option) => option.trim()).filter(Boolean))];
      if (!question.trim()) throw new Error('The question is empty.');
      if (options.length > MAX_OPTIONS) throw new Error(`Give at most ${MAX_OPTIONS} options.`);
      const details: AnswerDetails = { kind: 'answer', question };
      try {
        const answer = (await ask?.({ kind: 'ask', question, options }, call))?.text?.trim();
        if (answer)
          return { text: `The user answered: ${answer}`, details: { ...details, answer } };
      } catch (error) {
        if (call.signal.aborted) return { status: 'stopped', text: NO_ANSWER, details };
        throw error;
      }
      return { text: `${NO_ANSWER} Decide yourself, and say what you assumed.`, details };
    },
  });
}
