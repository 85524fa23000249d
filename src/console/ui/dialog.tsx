import { createContext, type ReactNode, use, useId, useLayoutEffect, useRef } from 'react';
import { LinkBanner } from '../shell/link-status.js';
import { setParams } from '../shell/route.js';
import { Icon } from './icon.js';

export const OverlayContext = createContext<(dialog: ReactNode) => void>(() => undefined);

/** Shows a dialog from the frame, where it outlasts the row or button that opened it. */
export function useOverlay(): (dialog: ReactNode) => void {
  return use(OverlayContext);
}

interface DialogProps {
  readonly title: string;
  /** What kind of thing the title names. It makes the dialog a drawer. */
  readonly kind?: string;
  readonly onClose: () => void;
  readonly children: ReactNode;
}

/** The browser's own modal dialog, which holds the focus and gives it back. */
export function Dialog({ title, kind, onClose, children }: DialogProps): ReactNode {
  const element = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>('input')?.focus();
    return () => dialog?.close();
  }, []);
  return (
    <dialog
      ref={element}
      className={kind ? 'drawer' : 'modal'}
      aria-labelledby={id}
      onCancel={onClose}
      onMouseDown={(event) => {
        if (kind && event.target === element.current) onClose();
      }}
    >
      <header className="spread">
        <div>
          {kind && <p className="muted small">{kind}</p>}
          <h2 id={id}>{title}</h2>
        </div>
        <button className="quiet" aria-label="Close" onClick={onClose}>
          <Icon name="close" />
        </button>
      </header>
      <div className="body stack">
        <LinkBanner />
        {children}
      </div>
    </dialog>
  );
}

/** Details of one thing. It is open while `param` is in the link. */
export function Drawer({ param, ...rest }: Omit<Required<DialogProps>, 'onClose'> & { param: string }): ReactNode {
  return <Dialog {...rest} onClose={() => setParams({ [param]: undefined })} />;
}
