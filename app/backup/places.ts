/** The names that a backup and a restore agree on. */
import { iso } from '../../src/system/clock.ts';

/** The two folders within a backup. */
export const FILES = 'home';
export const KEYS = 'redis';

/** A restore works within the home, which may be a mount of its own: it builds the new one here, and moves the old one aside. */
export const STAGE = '.restoring';
export const asideAt = (at: number): string => `before-restore-${stampOf(at)}`;

export const isRestoresOwn = (name: string): boolean =>
  name === STAGE || /^before-restore-\d{8}T\d{6}Z(-\w+)?$/.test(name);

export const backupNameAt = (at: number): string => `arnes-${stampOf(at)}.tar.gz`;
export const BACKUP_NAME = /^arnes-\d{8}T\d{6}Z\.tar\.gz(\.part)?$/;

/** It sorts by time, and every file system takes it. */
const stampOf = (at: number): string => iso(at).replace(/[-:]|\.\d+/g, '');
