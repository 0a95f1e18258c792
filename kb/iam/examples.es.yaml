# Model-written and model-labelled.
language: es
examples:
  NonKC:
    - {text: "jajaja no me esperaba ese final"}
    - {text: "Mil gracias profe, me salvaste el semestre"}
    - {text: "¿Quién más viendo esto la noche antes del examen? 😭"}
    - {text: "Saludos desde Arequipa"}
    - {text: "¿Qué micrófono usas?"}
    - {text: "siuuuuuu"}
    - {text: "¿Para cuándo la segunda parte?"}
    - {text: "Este canal merece muchos más suscriptores"}
    - {text: "El perro del fondo me distrajo todo el video xd"}
    - {text: "Qué voz tan bonita tienes"}
    - {text: "Pásense por mi canal porfa"}
    - {text: "¡Gracias por el apoyo!", before: [{text: "Excelente como siempre"}]}
    - {text: "Me explotó la cabeza 🤯"}
    - {text: "Hola a todos, soy Nuria y empiezo hoy el curso con muchas ganas."}
    - {text: "Qué aburrido, me obligaron a verlo"}
  Share:
    - {text: "Los pulpos también tienen sangre azul."}
    - {text: "¿Por qué el cielo se pone rojo al atardecer?"}
    - {text: "Para mí lo más difícil del inglés son los phrasal verbs."}
    - {text: "Totalmente de acuerdo.", before: [{text: "La recursión se entiende mejor dibujándola."}]}
    - {text: "Mi abuela toma levotiroxina en ayunas."}
    - {text: "¿Qué diferencia hay entre un acorde sus2 y un sus4?"}
    - {text: "En Python también se puede hacer con zip."}
    - {text: "Me pierdo en el paso donde se cancela la x."}
    - {text: "En el laboratorio nos salió la llama amarilla con el sodio."}
    - {text: "En Argentina a eso le decimos frutilla."}
    - {text: "¿Esa vacuna lleva dosis de refuerzo?"}
    - {text: "Esa cadencia se usa muchísimo en el flamenco."}
    - {text: "Me da un error en la línea 12 cuando la lista está vacía."}
    - {text: "A mí el ejercicio me dio 5/6."}
    - {text: "Hoy aprendí que el hígado se regenera."}
  Explore:
    - {text: "Eso no es así, la masa y el peso no son lo mismo."}
    - {text: "¿Seguro que lleva tilde? Es un monosílabo."}
    - {text: "Lo dudo, el estudio solo tenía veinte pacientes."}
    - {text: "Ese acorde no es menor, es disminuido."}
    - {text: "No puede ser lineal si tiene dos bucles anidados."}
    - {text: "¿No falla la demostración cuando x vale cero?"}
    - {text: "Falso, eso es un mito.", before: [{text: "Solo usamos el diez por ciento del cerebro."}]}
    - {text: "No estoy de acuerdo con que un adulto no pueda aprender, yo empecé a los 40."}
    - {text: "Te comiste un signo en el minuto 6, debería dar negativo."}
    - {text: "¿Y cómo sabes que fue la sal si también cambiaste la temperatura?"}
    - {text: "¿Qué pruebas hay de que ese suplemento sirva?"}
    - {text: "Sigo pensando que es seis por ocho, por los acentos.", before: [{text: "Está en tres por cuatro."}]}
    - {text: "Buen video, pero los antibióticos no curan la gripe."}
    - {text: "¿Eso no iría contra la conservación de la energía?"}
    - {text: "Guardar contraseñas así es inseguro, no lo recomiendes."}
  Integrate:
    - {text: "Masa y peso no son sinónimos. La masa mide cuánto cuesta acelerar algo y el peso es la fuerza con que lo atraen, por eso en la Luna pesas menos pero cuesta igual frenarte."}
    - {text: "Los dos tienen parte de razón. Escuchar mucho da intuición y la gramática ayuda a fijarse en lo que oyes, así que lo mejor es alternarlas."}
    - {text: "Los estudios observacionales veían beneficio y los ensayos no. Juntando ambos, parece que simplemente la gente más sana era la que tomaba vitaminas."}
    - {text: "Antes veía los modos como escalas sueltas. Al oírlos sobre un mismo bajo entendí que lo que cambia es el centro, y ahora los uso al improvisar."}
    - {text: "Concurrencia es organizar tareas que se solapan y paralelismo es ejecutarlas a la vez. De ahí que async acelere las descargas y no los cálculos."}
    - {text: "Siempre pensé que la integral era solo un área. Verla como cambio acumulado me aclara por qué deshace la derivada y cómo se usa en física."}
    - {text: "Ser y estar no es permanente contra temporal. Uno clasifica y el otro describe un estado, y así se explica que digamos está muerto."}
    - {text: "El médico me mandó reposo y la fisio movimiento. Tras probar ambos y leer las guías, concluyo que el reposo solo ayuda los primeros días."}
    - {text: "Los microservicios funcionaron en mi empresa grande y fracasaron en la pequeña. Comparando, lo decisivo parece el número de equipos y no el tráfico."}
    - {text: "Por las dos cosas. La Luna marca el ritmo y la forma de la cuenca lo amplifica, por eso el Mediterráneo casi no tiene.", before: [{text: "¿Las mareas son por la Luna o por la costa?"}]}
    - {text: "Creía que tras cinco caras tocaba cruz. Ahora entiendo que la media se equilibra por dilución, y veo que cometía el mismo error con la lotería."}
    - {text: "Tocar lento da precisión, pero a velocidad el gesto es otro. Quizá la solución sea combinar ráfagas rápidas con pasadas lentas de control."}
    - {text: "Yo dejaba las pastillas al sentirme bien. Ahora comprendo que controlan la tensión sin curarla, así que sentirme bien es justo el motivo para seguir."}
    - {text: "La media subió y la mediana no, así que ningún periódico mentía. La mejora se concentró arriba y hacen falta las dos medidas para verlo."}
    - {text: "Los tipos atrapan unos errores y los tests otros. En vez de elegir, usaría tipos para la forma de los datos y tests para el comportamiento."}
