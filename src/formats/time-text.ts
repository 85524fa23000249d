/** An instant in UTC to the second, as Kubernetes writes it. */
export const timeOf = (at: number | string): string => new Date(at).toISOString().replace(/\.\d+Z$/, 'Z');
