import type { ReactNode } from 'react';
import { hrefOf, type Params } from '../shell/route.js';

type Named = Readonly<Record<'kind' | 'namespace' | 'name', string | null>>;

export const paramsAbout = ({ kind, namespace, name }: Named): Params => ({
  kind: kind ?? undefined,
  namespace: namespace ?? undefined,
  name: name ?? undefined,
});

export function HistoryLink({ about }: { about: Params }): ReactNode {
  return <a href={hrefOf('history', { ...about, range: '30d' })}>Its history</a>;
}
