/** The headers of every answer. A page that needs another policy says what it adds to this one. */
const POLICY = {
  'default-src': "'none'",
  'script-src': "'self'",
  'style-src': "'self'",
  'img-src': "'self' data:",
  'connect-src': "'self'",
  'manifest-src': "'self'",
  'form-action': "'self'",
  'base-uri': "'none'",
  'frame-ancestors': "'none'",
};

export const contentPolicy = (changes: Record<string, string> = {}): string =>
  Object.entries({ ...POLICY, ...changes })
    .map((directive) => directive.join(' '))
    .join('; ');

export const HEADERS = new Map([
  ['Content-Security-Policy', contentPolicy()],
  ['Cache-Control', 'no-store'],
  ['Referrer-Policy', 'no-referrer'],
  ['X-Content-Type-Options', 'nosniff'],
  ['X-Frame-Options', 'DENY'],
  ['Cross-Origin-Resource-Policy', 'same-origin'],
]);
