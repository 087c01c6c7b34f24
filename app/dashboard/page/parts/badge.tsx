import { say } from '../words/say.ts';

export type Word = keyof typeof say.words;

/** Each word of the vocabulary has one colour, everywhere. */
export const TONES: Record<Word, 'good' | 'warn' | 'bad' | 'busy' | 'quiet'> = {
  normal: 'good',
  degraded: 'warn',
  dead: 'bad',
  paused: 'quiet',
  done: 'good',
  partial: 'warn',
  failed: 'bad',
  cancelled: 'quiet',
  skipped: 'quiet',
  missed: 'warn',
  queued: 'busy',
  running: 'busy',
  waiting: 'busy',
  ended: 'quiet',
  green: 'good',
  yellow: 'warn',
  red: 'bad',
  closed: 'good',
  open: 'bad',
  'half-open': 'warn',
  up: 'good',
  down: 'bad',
};

export const Badge = ({ word }: { word: Word }) => (
  <span class="badge" data-tone={TONES[word]}>
    {say.words[word]}
  </span>
);

/** Its shape differs too, for those who cannot tell the colours apart. */
export const Dot = ({ word }: { word: Word }) => (
  <span class="dot" data-tone={TONES[word]}>
    <span class="unseen">{say.words[word]}</span>
  </span>
);
