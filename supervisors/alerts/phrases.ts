/** Everything that the harness says to the owner, in each language. Details quoted from a run or a provider stay as they are. */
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

  serviceDown: (name: string, detail: string) =>
    `The hub's ${name} keeps crashing, and is being restarted: ${detail}`,
  serviceWell: (name: string) => `The hub's ${name} is running again.`,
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

  serviceDown: (name, detail) =>
    `El servicio ${name} se cae una y otra vez, y se está reiniciando: ${detail}`,
  serviceWell: (name) => `El servicio ${name} vuelve a funcionar.`,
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
