import { Component, createContext, type ReactNode, use } from 'react';
import { messageOf } from '../api/request.js';
import { useLinkState } from '../api/use-link.js';
import type { Loaded } from '../api/use-loaded.js';
import type { Tone } from './badge.js';
import { Icon } from './icon.js';
import { When } from './time.js';

/** Who is signed in, or null without `--auth`. */
export const ViewerContext = createContext<string | null>(null);

export function Notice({ tone, children }: { tone: Exclude<Tone, 'plain'>; children: ReactNode }): ReactNode {
  return (
    <div className={`notice ${tone}`} role={tone === 'bad' ? 'alert' : 'status'}>
      <Icon name={tone} />
      <div>{children}</div>
    </div>
  );
}

/** `mayBeHidden` is for a look-up, which gives the same answer for the missing and the hidden. A list has `visibility`. */
export function Empty({
  title,
  mayBeHidden = false,
  children,
}: {
  title: string;
  mayBeHidden?: boolean;
  children?: ReactNode;
}): ReactNode {
  const viewer = use(ViewerContext);
  return (
    <div className="empty">
      <strong>{title}</strong>
      {children && <p>{children}</p>}
      {mayBeHidden && viewer !== null && <p>You see only what your token may list.</p>}
    </div>
  );
}

export function Unsynced({ synced }: { synced: boolean }): ReactNode {
  return (
    !synced && (
      <Notice tone="warn">
        <strong>May be out of date.</strong> kygraph is not in step with the cluster here, so things may be missing or
        old.
      </Notice>
    )
  );
}

export function TryAgain({ onClick }: { onClick: () => void }): ReactNode {
  return (
    <button className="text" onClick={onClick} type="button">
      Try again
    </button>
  );
}

/** An answer once there is one; until then, that it is loading or why it failed. An old answer is marked as old. */
export function Show<T>({ of, children }: { of: Loaded<T>; children: (data: T) => ReactNode }): ReactNode {
  const { data, error, loadedAt = 0, refresh } = of;
  const { status } = useLinkState();
  const retry = <TryAgain onClick={refresh} />;
  if (data === undefined) {
    if (error !== undefined)
      return (
        <Notice tone="bad">
          {error} {retry}
        </Notice>
      );
    return (
      <div className="loading" role="progressbar" aria-label="Loading">
        <i />
        <i />
        <i />
      </div>
    );
  }
  return (
    <>
      {error !== undefined && status !== 'lost' && (
        <Notice tone="warn">
          <strong>
            Last updated{' '}
            <span aria-live="off">
              <When at={loadedAt} />
            </span>
            .
          </strong>{' '}
          {error} {retry}
        </Notice>
      )}
      {children(data)}
    </>
  );
}

/** Keeps a bug in one screen from blanking the others. */
export class Boundary extends Component<{ children: ReactNode }, { failure?: string }> {
  override state: { failure?: string } = {};

  static getDerivedStateFromError(error: unknown): { failure: string } {
    return { failure: messageOf(error) };
  }

  override render(): ReactNode {
    const { failure } = this.state;
    if (failure === undefined) return this.props.children;
    return (
      <Notice tone="bad">
        This screen failed: {failure}{' '}
        <button className="text" onClick={() => location.reload()}>
          Reload
        </button>
      </Notice>
    );
  }
}
