/** `MISSING_PERMISSION` as "Missing permission". It also serves for values that are newer than the console. */
export function wordsOf(value: string): string {
  const words = value.charAt(0) + value.slice(1).toLowerCase().replaceAll('_', ' ');
  return words.replace(/\b(cel|ttl)\b/i, (name) => name.toUpperCase());
}

export function numberOf(value: number): string {
  return value.toLocaleString('en');
}

export function countOf(count: number, one: string, many = `${one}s`): string {
  return `${numberOf(count)} ${count === 1 ? one : many}`;
}

/** To end a list that was cut short by this many. */
export function andMore(count: number): string {
  return count > 0 ? ` and ${numberOf(count)} more` : '';
}

/** In at most two units, as kubectl gives ages. */
export function spanOf(milliseconds: number): string {
  const seconds = Math.floor(Math.abs(milliseconds) / 1000);
  const [minutes, hours, days] = [Math.floor(seconds / 60), Math.floor(seconds / 3600), Math.floor(seconds / 86_400)];
  if (seconds < 60) return `${seconds}s`;
  if (minutes < 60) return `${minutes}m`;
  if (hours < 24) return minutes % 60 ? `${hours}h ${minutes % 60}m` : `${hours}h`;
  if (days < 10 && hours % 24) return `${days}d ${hours % 24}h`;
  return days < 730 ? `${days}d` : `${Math.floor(days / 365.25)}y`;
}

export function nameOf({ namespace, name }: { namespace: string | null; name: string | null }): string {
  return [namespace, name].filter(Boolean).join('/') || '(unnamed)';
}
