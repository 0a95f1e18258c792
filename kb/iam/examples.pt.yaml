# Model-written and model-labelled.
language: pt
examples:
  NonKC:
    - {text: "kkkkkk não esperava esse final"}
    - {text: "Muito obrigada, professor, salvou meu semestre"}
    - {text: "Quem mais tá aqui na véspera do Enem? 😭"}
    - {text: "Um abraço de Maputo"}
    - {text: "Que câmera você usa?"}
    - {text: "aeeeeeee"}
    - {text: "Quando sai a parte 2?"}
    - {text: "Esse canal merecia milhões de inscritos"}
    - {text: "O gato passando atrás rsrs"}
    - {text: "Que didática maravilhosa, parabéns"}
    - {text: "Passem lá no meu canal, pessoal"}
    - {text: "Valeu pelo carinho!", before: [{text: "Excelente como sempre"}]}
    - {text: "Buguei 🤯"}
    - {text: "Olá a todos, sou a Marta, do Porto, e começo hoje o curso."}
    - {text: "Que chato, só vim porque a professora mandou"}
  Share:
    - {text: "O som também se propaga mais rápido na água."}
    - {text: "Por que a Lua parece maior no horizonte?"}
    - {text: "Para mim o mais difícil do francês é a pronúncia do r."}
    - {text: "Concordo plenamente.", before: [{text: "Ponteiro fica mais fácil com desenho."}]}
    - {text: "Meu pai toma losartana todo dia de manhã."}
    - {text: "Qual é a diferença entre tom e semitom?"}
    - {text: "Em JavaScript também dá para usar o map."}
    - {text: "Eu me perco na parte em que corta o x."}
    - {text: "Na escola fizemos com repolho roxo e ficou rosa."}
    - {text: "Em Portugal chamamos a isso autocarro."}
    - {text: "Essa vacina precisa de reforço?"}
    - {text: "Esse acorde aparece muito na bossa nova."}
    - {text: "Dá erro na linha 20 quando o vetor está vazio."}
    - {text: "O meu exercício deu 7/12."}
    - {text: "Hoje aprendi que a pele é um órgão."}
  Explore:
    - {text: "Não é bem assim, o verão não tem a ver com a distância do Sol."}
    - {text: "Tem certeza de que leva crase? A palavra é masculina."}
    - {text: "Duvido, o estudo nem tinha grupo de controle."}
    - {text: "Esse acorde não é maior, a terça é menor."}
    - {text: "Não pode ser linear com um laço dentro do outro."}
    - {text: "A demonstração não falha quando x é zero?"}
    - {text: "Não faz, isso é mito.", before: [{text: "Manga com leite faz mal."}]}
    - {text: "Discordo que precise morar fora para ficar fluente, eu nunca saí do país."}
    - {text: "Você errou o sinal aos 5 minutos, era para dar negativo."}
    - {text: "Como sabe que foi a luz se a quantidade de água também mudou?"}
    - {text: "Cadê a evidência de que esse chá funciona?"}
    - {text: "Continuo achando que é binário, pela acentuação.", before: [{text: "É compasso ternário."}]}
    - {text: "Bom vídeo, mas antibiótico não trata dengue."}
    - {text: "Isso não contraria a conservação da energia?"}
    - {text: "Concatenar SQL desse jeito é inseguro, está errado."}
  Integrate:
    - {text: "Calor e temperatura são coisas diferentes. Uma mede a agitação das partículas e o outro é energia em trânsito, por isso o piso parece mais frio que o tapete na mesma sala."}
    - {text: "Os dois têm um pouco de razão. A imersão dá intuição e a gramática ajuda a notar os padrões, então uma potencializa a outra."}
    - {text: "Os estudos observacionais mostravam benefício e os ensaios não. Juntando tudo, parece que quem já era saudável é que tomava o suplemento."}
    - {text: "Eu decorava acordes um por um. Quando entendi que cada um tem uma função no campo harmônico, passei a tirar músicas de ouvido em qualquer tom."}
    - {text: "Autenticação diz quem você é e autorização diz o que pode fazer. São camadas distintas, e é por isso que um login perfeito não impede o vazamento de dados alheios."}
    - {text: "Sempre vi logaritmo como regra para decorar. Entender que ele conta multiplicações esclareceu de uma vez o pH, os decibéis e os juros compostos."}
    - {text: "A gramática condena, os linguistas descrevem e os escritores usam há um século. Pesando os três, começar frase com pronome é questão de registro e não de lógica."}
    - {text: "O médico indicou repouso e a fisioterapeuta, exercício. Depois de testar os dois e ler as diretrizes, concluo que o repouso só ajuda no começo."}
    - {text: "Microsserviços deram certo na empresa grande e errado na startup. Comparando os casos, o que decide é o número de equipes, não o tráfego."}
    - {text: "As duas coisas juntas. Os genes definem uma faixa e as condições decidem onde você fica nela, o que explica a altura ser herdada e ainda assim crescer a cada geração.", before: [{text: "É genética ou ambiente?"}]}
    - {text: "Eu achava que número atrasado tinha mais chance. Agora entendo que os sorteios são independentes e percebo que fazia o mesmo erro ao chutar nas provas."}
    - {text: "Estudar devagar dá precisão, mas o movimento rápido é outro. Talvez o ideal seja unir trechos curtos no andamento real com passagens lentas de conferência."}
    - {text: "Eu parava o remédio quando melhorava. Agora compreendo que ele controla a pressão sem curar, então estar bem é sinal de que devo continuar."}
    - {text: "A média subiu e a mediana não, logo os dois jornais estavam certos. O ganho ficou no topo, e só as duas medidas juntas mostram isso."}
    - {text: "Tipos pegam uma classe de erros e testes pegam outra. Em vez de escolher, dá para usar tipos na forma dos dados e testes no comportamento."}
