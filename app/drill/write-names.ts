/** Whether a tool's name says that it writes, in English or Spanish. */
import { snakeCase } from '../../src/system/text.ts';

const words = (text: string): ReadonlySet<string> => new Set(text.split(/\s+/));

const WRITES = words(
  `add append archive buy cancel clear create delete destroy drop edit erase insert modify move pay post publish purge
   remove rename reset save send set update upload wipe write
   actualiza actualizar agrega agregar anade anadir apaga apagar borra borrar cambia cambiar cancela cancelar comprar
   crea crear edita editar elimina eliminar encender enciende envia enviar escribe escribir guarda guardar manda mandar
   modifica modificar mover mueve pagar pon poner publicar`,
);

/** Orders as a name's first word, and something else after it: `ip_publica`. */
const OPENING_WRITES = words('compra paga publica');

/** As a first word these may be what is read: `post_status`. */
const THINGS = words('archive post');

const READS = words(
  `can check count describe details fetch find get info latest lookup preview query read recent search show view
   busca buscar consulta consultar lee leer listar muestra mostrar obten obtener ver`,
);

/** These make a read of `list_send_log`, and not of `delete_log`. */
const RECORDS = words('history last list log status estado historial lista');

export function soundsLikeWrite(name: string): boolean {
  const all = snakeCase(name.split('__').at(-1) ?? '').split('_');
  const [first = ''] = all;
  const has = (kind: ReadonlySet<string>): boolean => all.some((word) => kind.has(word));
  const isOrder = OPENING_WRITES.has(first) || (WRITES.has(first) && !THINGS.has(first));
  return !has(READS) && (isOrder || (has(WRITES) && !has(RECORDS)));
}
