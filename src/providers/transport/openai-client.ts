import OpenAI from 'openai';
import { CLIENT_OPTIONS } from './transport';

export const openai = new OpenAI(CLIENT_OPTIONS);
