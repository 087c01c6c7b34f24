/** Everything that the harness says to the owner, in each language. Details quoted from a run or a provider stay as they are. */
import type { Environment } from '../../src/config/home.ts';
import type { Language } from '../../src/config/words.ts';

const en = {
  failed: (agent: string, detail: string) => `${agent} has failed: ${detail}`,
  partial: (agent: string, detail: string) => `${agent} did only part of its work: ${detail}`,
  inARow: (runs: number) => `That is ${runs} bad runs in a row.`,
  see: (runId: string) => `See: arnes trace ${runId}`,
  agentsWell: (agents: string) => `Back to normal: ${agents}.`,
  unknown: (agent: string, tools: string) =>
    `${agent} was cut off in a write that may or may not have happened: ${tools}. It was not repeated; please check it.`,
  lateResult: (agent: string, tool: string, ok: boolean, text: string) =>
    `${agent}'s call of ${tool}, whose outcome was unknown, has ${ok ? 'succeeded' : 'failed'} after all: ${text}`,
  writes: (tools: string) => `Writes made: ${tools}.`,
  withheld: (agent: string, audiences: string) =>
    `A report of ${agent} was not sent to the public ${audiences}, since it may quote something private. It is in the log.`,
  withheldUnverified: (agent: string, audiences: string) =>
    `A report of ${agent} was not sent to the public ${audiences}, since it has not passed \`verify\`. It is in the log.`,
  noAnswer: '(no answer)',
  liftTheHalt: 'The fleet is halted, so that was not finished. Send /resume to lift the halt.',
  reminder: (text: string) => `⏰ Reminder: ${text}`,
  reminderLate: (by: string) => `It comes ${by} late, since Arnés was not running.`,
  deaf: (detail: string) =>
    `Arnés cannot hear you on Telegram, so messages and buttons have no effect: ${detail}`,
  hearing: 'Arnés hears you on Telegram again.',

  asks: (id: string, agent: string, runId: string, left: string) =>
    `Approval ${id}: ${agent} needs your decision within ${left} (run ${runId}).`,
  whyRed: {
    declared: 'This tool is red: what it does is irreversible or public.',
    arguments: 'These arguments make the call red.',
    unassessed: 'The risk of this call could not be assessed, so it is red.',
    after_unknown:
      'An earlier call of this tool may or may not have taken effect, so this one might do it twice.',
    outside: 'The run has read both untrusted and private text, and this call could send some of it outside.',
  },
  strangers: 'It goes where you have not named:',
  readUntrusted: 'The run has read this, which others may have written:',
  readPrivate: 'The run has read this, which is private:',
  boundTo: 'It names these files, and holds only while they stay as they are:',
  found: 'What it acts on, as Arnés finds it now:',
  modelsReason: (reason: string) => `The model's reason, in its own words: "${reason}"`,
  theCall: (tool: string, lines: number) =>
    `It would call ${tool} with${lines > 10 ? ` these ${lines} lines` : ''}:`,
  theBareCall: (tool: string) => `It would call ${tool}, with no arguments.`,
  answerWith: (yes: string, no: string) => `Answer with \`${yes}\` or \`${no}\`.`,
  question: (tool: string) => `Approve this call of ${tool}? [y/n] `,
  noApprovals: 'No approval is pending.',
  restored:
    'This run was restored from a backup. The call may have been made since: check before you approve.',

  modelDown: (model: string, detail: string) =>
    `The model "${model}" is down: ${detail}\nRuns go on with their next model, or wait for one as long as \`late\` allows.`,
  modelShut: (model: string, detail: string) =>
    `The model "${model}" needs your attention: ${detail}\nRuns go on with their next model, and fail if they have none.`,
  modelsWell: (lasted: string) => `Models are answering again, after ${lasted}.`,
  modelWell: (model: string) => `The model "${model}" is answering again.`,
  runsLost: (agents: string) => `Runs of these agents failed meanwhile: ${agents}.`,

  budgetLow: (spent: string, budget: string) => `The fleet has spent ${spent} of today's ${budget}.`,
  budgetSpent: (detail: string) => `Runs are being stopped for want of money: ${detail}`,
  budgetFresh: 'A new day has begun, and the fleet has its budget again.',

  diskFull: (path: string, free: string, needed: string) =>
    `The fleet has halted, as the disk that holds ${path} was down to ${free}. What it had accepted is kept. It goes on by itself once ${needed} is free.`,
  noRoomAtAll: (path: string) =>
    `The disk that holds ${path} is completely full, so Arnés can neither work nor answer you. What it had accepted is kept. It goes on by itself when there is room.`,
  diskWell: 'The disk has room again, and no longer halts the fleet.',

  serviceDown: (name: string, detail: string) =>
    `The hub's ${name} keeps crashing, and is being restarted: ${detail}`,
  serviceWell: (name: string) => `The hub's ${name} is running again.`,
  unlisted: (server: string, detail: string) =>
    `Agents run without the tools of ${server}, and each run that wants them tries again: ${detail}`,
  listed: (server: string) => `No tools of the MCP server ${server} are missing any more.`,
  fileBroken: (agent: string, detail: string) => `The file of ${agent} has an error, so ${detail}`,
  fileWell: (agent: string) => `The file of ${agent} no longer has an error.`,

  crashed: 'Arnés has started again after a crash.',
  started: 'Arnés has started.',
  missed: (agents: string) => `Due times missed: ${agents}.`,
  caughtUp: (agents: string) => `Due times being caught up: ${agents}.`,
  resumed: (agents: string) => `Runs resumed: ${agents}.`,
  inDoubt: 'Writes that may or may not have happened, and that are not repeated:',
  nothingLost: 'No run or due time was affected.',

  digest: (day: string) => `Digest for ${day}`,
  halted: 'The fleet is halted.',
  paused: (agents: string) => `Paused: ${agents}.`,
  unhealthy: 'Still unhealthy:',
  spent: (usd: string) => `Spent since the last digest: ${usd}.`,
  silentWrites: 'Writes that no report has listed:',
};

const es: typeof en = {
  failed: (agent, detail) => `${agent} ha fallado: ${detail}`,
  partial: (agent, detail) => `${agent} solo hizo parte de su trabajo: ${detail}`,
  inARow: (runs) => `Van ${runs} ejecuciones seguidas con problemas.`,
  see: (runId) => `Detalles: arnes trace ${runId}`,
  agentsWell: (agents) => `De vuelta a la normalidad: ${agents}.`,
  unknown: (agent, tools) =>
    `${agent} se interrumpió en una escritura que pudo hacerse o no: ${tools}. No se repitió; conviene revisarla.`,
  lateResult: (agent, tool, ok, text) =>
    `La llamada de ${agent} a ${tool}, de resultado desconocido, finalmente ${ok ? 'terminó bien' : 'falló'}: ${text}`,
  writes: (tools) => `Escrituras hechas: ${tools}.`,
  withheld: (agent, audiences) =>
    `Un informe de ${agent} no se envió al destino público ${audiences}, porque podría citar algo privado. Está en el registro.`,
  withheldUnverified: (agent, audiences) =>
    `Un informe de ${agent} no se envió al destino público ${audiences}, porque no pasó \`verify\`. Está en el registro.`,
  noAnswer: '(sin respuesta)',
  liftTheHalt: 'La flota está detenida, así que eso no se terminó. Envía /resume para levantar la detención.',
  reminder: (text) => `⏰ Recordatorio: ${text}`,
  reminderLate: (by) => `Llega con ${by} de retraso, porque Arnés no estaba en marcha.`,
  deaf: (detail) =>
    `Arnés no puede oírte en Telegram, así que los mensajes y los botones no tienen efecto: ${detail}`,
  hearing: 'Arnés vuelve a oírte en Telegram.',

  asks: (id, agent, runId, left) =>
    `Aprobación ${id}: ${agent} necesita tu decisión en un plazo de ${left} (ejecución ${runId}).`,
  whyRed: {
    declared: 'Esta herramienta es roja: lo que hace es irreversible o público.',
    arguments: 'Estos argumentos hacen que la llamada sea roja.',
    unassessed: 'No se pudo evaluar el riesgo de esta llamada, así que es roja.',
    after_unknown:
      'Una llamada anterior a esta herramienta pudo hacerse o no, así que esta podría duplicarla.',
    outside:
      'La ejecución ha leído texto ajeno y texto privado, y esta llamada podría enviar parte al exterior.',
  },
  strangers: 'Va a destinos que no has nombrado:',
  readUntrusted: 'La ejecución ha leído esto, que pueden haber escrito otros:',
  readPrivate: 'La ejecución ha leído esto, que es privado:',
  boundTo: 'Nombra estos archivos, y solo vale mientras no cambien:',
  found: 'Aquello sobre lo que actúa, tal como Arnés lo encuentra ahora:',
  modelsReason: (reason) => `El motivo del modelo, en sus palabras: "${reason}"`,
  theCall: (tool, lines) => `Llamaría a ${tool} con${lines > 10 ? ` estas ${lines} líneas` : ''}:`,
  theBareCall: (tool) => `Llamaría a ${tool}, sin argumentos.`,
  answerWith: (yes, no) => `Responde con \`${yes}\` o \`${no}\`.`,
  question: (tool) => `¿Apruebas esta llamada a ${tool}? [s/n] `,
  noApprovals: 'No hay aprobaciones pendientes.',
  restored:
    'Esta ejecución viene de una copia de seguridad. Puede que la llamada ya se haya hecho: compruébalo antes de aprobar.',

  modelDown: (model, detail) =>
    `El modelo "${model}" está caído: ${detail}\nLas ejecuciones siguen con su próximo modelo, o esperan mientras \`late\` lo permita.`,
  modelShut: (model, detail) =>
    `El modelo "${model}" necesita tu atención: ${detail}\nLas ejecuciones siguen con su próximo modelo, y fallan si no tienen otro.`,
  modelsWell: (lasted) => `Los modelos vuelven a responder, tras ${lasted}.`,
  modelWell: (model) => `El modelo "${model}" vuelve a responder.`,
  runsLost: (agents) => `Entretanto fallaron ejecuciones de: ${agents}.`,

  budgetLow: (spent, budget) => `La flota ha gastado ${spent} de los ${budget} de hoy.`,
  budgetSpent: (detail) => `Se están deteniendo ejecuciones por falta de presupuesto: ${detail}`,
  budgetFresh: 'Empezó un nuevo día, y la flota vuelve a tener presupuesto.',

  diskFull: (path, free, needed) =>
    `La flota se ha detenido, porque al disco de ${path} solo le quedaban ${free}. Lo que ya había aceptado se conserva. Seguirá por sí sola cuando haya ${needed} libres.`,
  noRoomAtAll: (path) =>
    `El disco de ${path} está completamente lleno, así que Arnés no puede trabajar ni responderte. Lo que ya había aceptado se conserva. Seguirá por sí solo cuando haya espacio.`,
  diskWell: 'El disco vuelve a tener espacio, y ya no detiene a la flota.',

  serviceDown: (name, detail) =>
    `El servicio ${name} se cae una y otra vez, y se está reiniciando: ${detail}`,
  serviceWell: (name) => `El servicio ${name} vuelve a funcionar.`,
  unlisted: (server, detail) =>
    `Los agentes trabajan sin las herramientas de ${server}, y cada ejecución que las pide lo reintenta: ${detail}`,
  listed: (server) => `Ya no faltan herramientas del servidor MCP ${server}.`,
  fileBroken: (agent, detail) => `El archivo de ${agent} tiene un error: ${detail}`,
  fileWell: (agent) => `El archivo de ${agent} ya no tiene errores.`,

  crashed: 'Arnés volvió a arrancar tras una caída.',
  started: 'Arnés ha arrancado.',
  missed: (agents) => `Horarios perdidos: ${agents}.`,
  caughtUp: (agents) => `Horarios que se están recuperando: ${agents}.`,
  resumed: (agents) => `Ejecuciones reanudadas: ${agents}.`,
  inDoubt: 'Escrituras que pudieron hacerse o no, y que no se repiten:',
  nothingLost: 'No afectó a ninguna ejecución ni horario.',

  digest: (day) => `Resumen del ${day}`,
  halted: 'La flota está detenida.',
  paused: (agents) => `En pausa: ${agents}.`,
  unhealthy: 'Sigue con problemas:',
  spent: (usd) => `Gasto desde el último resumen: ${usd}.`,
  silentWrites: 'Escrituras que ningún informe mencionó:',
};

export type Phrases = typeof en;

export const PHRASES: Record<Language, Phrases> = { en, es };

/** That of the settings, or else of the machine. */
export const languageOf = (language: Language | undefined, env: Environment): Language =>
  language ?? (/^es(_|\.|$)/.test(env.LC_ALL || env.LC_MESSAGES || env.LANG || '') ? 'es' : 'en');

export const phrasesFor = (language: Language | undefined, env: Environment): Phrases =>
  PHRASES[languageOf(language, env)];
