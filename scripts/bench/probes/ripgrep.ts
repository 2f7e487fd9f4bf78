export const rgPath = process.env.RG!;
