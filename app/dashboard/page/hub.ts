/** What the hub says of itself in the document that it serves. */
import type { Language } from '../../../src/config/words.ts';

const { lang, dataset } = document.documentElement;

export const language: Language = lang === 'es' ? 'es' : 'en';

/** The fleet's, whose days the budgets and the charts count. */
export const timeZone = dataset.timezone;

export const isScripted = dataset.scripted === 'true';
