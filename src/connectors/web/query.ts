import { z } from 'zod';

export const searchInput = z.object({
  query: z.string().trim().min(1).max(400).describe('A few words'),
  page: z.int().min(1).max(10).optional().describe('For more results of the same query. Default: 1'),
  language: z
    .string()
    .regex(/^[a-z]{2}(-[A-Z]{2})?$/, 'expected a code such as es or pt-BR')
    .optional()
    .describe('Of the results, such as es or pt-BR'),
  recency: z.enum(['day', 'week', 'month', 'year']).optional().describe('Only results from the last…'),
});

export type Query = z.output<typeof searchInput>;
