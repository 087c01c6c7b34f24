/** Why a lease refuses to record something. */
export type Brake = 'halted' | 'cancelled';

export class LeaseLost extends Error {
  override name = 'LeaseLost';
}

/** The owner has stopped the run. It is thrown in place of starting a call, and is the reason when one is aborted. */
export class Braked extends Error {
  override name = 'Braked';
  readonly brake: Brake;

  constructor(brake: Brake) {
    super(brake === 'halted' ? 'the fleet was halted' : 'the run was cancelled');
    this.brake = brake;
  }
}

/** The intent was refused at the last moment, so the call must not start. */
export class Barred extends Error {
  override name = 'Barred';

  constructor(bar: 'revoked' | 'unapproved') {
    super(
      bar === 'revoked'
        ? 'the owner has revoked this tool'
        : 'this call has no approval that is still unused',
    );
  }
}
