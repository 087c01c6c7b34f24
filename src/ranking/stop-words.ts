/** Words that say nothing of which tool is wanted: grammar, courtesy and assent. In lower case, without accents. */
export const STOP_WORDS = `
  about above after again ahead all almost along already also although always am among an and another any anyone anything
  are aren around as at be because been before being below between both but by can cannot could couldn did didn do does
  doesn doing don done down during each either else etc even ever every everything few for from further get gets getting
  give given go going gonna got had has have haven having he her here hers him his how however if in into is isn it its
  itself just kind know let lets like ll lot make many may maybe me might mine more most much must my myself need needed
  needs neither never no nor not nothing now of off on once one only onto or other others our ours out over own per quite
  rather re really regarding same shall she should since so some someone something still such than that the their them
  then there these they thing things this those though through to too try trying under until up upon us use used using
  ve very via want wanted wants was wasn way we well were what whatever when where whether which while who whom whose
  why will with within without would yet you your yours
  able alright assist awesome bye cheers continue cool exactly fine good great hello help hey hi kindly nah nice nope ok
  okay perfect please proceed provide right sorry sounds sure tell thank thanks thx yeah yep yes

  ahi ahora al algo alguien algun alguna algunas alguno algunos alli ante antes aqui asi aun aunque cada casi como con
  contra cosa cosas cual cuales cualquier cuando cuanta cuantas cuanto cuantos da dame de debe debo del desde despues
  dime donde durante el ella ellas ellos en entonces entre eres es esa esas ese eso esos esta estaba estamos estan estar
  estas este esto estos estoy fue fueron ha habia hace hacer hacerlo haces hacia haga hagamoslo hagas hago han hasta hay
  haz hazlo hazme hecho hemos la las le les lo los luego mas mi mia mio mis misma mismo mucha muchas mucho muchos muy nada
  necesito ni nos nosotros nuestra nuestro otra otras otro otros para pero poco podes podria podrias por porque pueda
  puede puedes puedo pues que quien quiere quieres quiero quisiera se segun ser sera si sido sin sobre solo somos son soy
  su sus tambien tampoco tan tanto te tenemos tener tengo ti tiene tienen tienes toda todas todavia tras tu tus un una
  unas uno unos usted va vamos van vez voy ya yo
  adelante adios ayuda ayudame bien buena buenas bueno buenos chao claro confirmo continua correcto dale entendido
  excelente favor genial gracias gustaria hola listo perfecto porfa sigue vale venga
`;
