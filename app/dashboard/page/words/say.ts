import { language } from '../hub.ts';
import { en } from './en.ts';
import { es } from './es.ts';

/** The page's own words. Details quoted from a run or a provider stay as they are. */
export const say = { en, es }[language];
