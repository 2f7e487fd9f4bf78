// A bundle of its own, two thirds of the panel's code. The page reaches it through `formatting.ts`.
export { highlight } from './highlight';
export { parse, plainText } from './markdown';
