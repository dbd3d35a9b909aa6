package analysis

// The accented endings that each Snowball algorithm acts on, for withEndings.
// Those whose folded form ends many nouns are left out: with erá, compañera
// would lose compañero.
const (
	frenchEndings = `é és ée ées ité ités ière ières èrent ièrement ément éments`

	spanishEndings = `ación ución logía logías ió yó ía ías ían íamos íais ábamos áramos ásemos iéramos iésemos
		áis éis ís ará arán arás aré aréis erán eré eréis irá irán irás iré iréis`

	italianEndings = `ità`

	portugueseEndings = `ação ações ução uções ão ões ância ência ências ável ível áveis íamos íeis
		ávamos áramos éramos íramos ássemos êssemos íssemos`

	hungarianEndings = `ból ből ról ről tól től nál nél höz ért ként képp képpen ánként onként enként anként
		stül estül ástul éstül ül ön öt ök öd ük jük ünk ájuk éjük ái éi áik éik áink éink
		ák ék ám ém ád éd án én ánk énk át ét ában ében ába ébe ára ére ának ének ával ével
		áról éről ából éből ától étől ánál énél ához éhez áért éért ákat éket öket üket`

	romanianEndings = `aţie aţia aţii aţiei aţiile aţiilor aţiune aţiuni iţiune ităţi ităţii ităţile ităţilor
		ată ită ută ică ivă ativă itivă antă istă oasă abilă ibilă icală ător ători ătoare ătorul ătorii ătorilor
		ează ească eşte eşti ăşte ăsc ând ându ăm aţi eţi iţi işti oşi ară iră ură seră aseră iseră useră`

	irishEndings = `íocht íochta aíocht aíochta achtúil eachtúil irí airí áil ímid aímid óideach óideacha óidigh`
)

// The inflections that withoutEnding removes.
const (
	greekEndings = `α ε η ι ο υ ω ας ες ης ις ος ους υς ως αν ην ον ων οι ου ει εις εως εων
		ια ιο ιου ιων ιος ιοι ιους ιας ιες
		ουν ουμε ετε ειτε αμε ατε ανε ουνε ουσε ουσα ουσαν ουσες οντας ωντας
		ομαι εται ονται ουνται ειται αται ομαστε οταν ονταν ουνταν ηκε ηκα ηκαν
		ηθηκε ηθηκαν ηθει ηθουν ησε ησαν ησει ησουν ηση ησης ησεις ησεων
		ατος ατα ατων οτερος οτερη οτερο οτερα οτερες οτεροι οτερου οτερης οτερων`

	hindiEndings = `ा ि ी ु ू े ो ें ों ां ीं ाई ाए ाओ िए ाएं ाओं ुएं ुओं ाइए ाईं ाया ाये ायी
		ियां ियों ाइयां ाइयों ता ती ते तीं ना नी ने ाता ाती ाते ातीं ाना ाने कर ाकर
		ेगा ेगी ेंगे ेंगी ोगे ोगी ूंगा ूंगी ाएगा ाएगी ाएंगे ाएंगी ताएं ताओं नाएं नाओं`
)
