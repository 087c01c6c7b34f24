import type { Context } from 'hono';
import type { ContentfulStatusCode } from 'hono/utils/http-status';

export const refuse = (
  c: Context,
  status: ContentfulStatusCode,
  error: string,
  headers?: Record<string, string>,
): Response => c.json({ error }, status, headers);
