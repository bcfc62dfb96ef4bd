# Operator words and rounding instructions in one language for each script (Table 10 of paper 2).
#
# All of them are MODEL-WRITTEN and have NOT been checked by native speakers. `doubtful: true`
# marks the least certain, mostly languages that are usually printed in another script; `note` says
# why. To correct one, copy its entry into a wordings file of your own (see the book's guide).
#
# An operator goes between its operands, with a space each side unless `spaced` is false.
version: 1
languages:
  Perso-Arabic:
    language: Persian
    addition: به‌علاوه
    subtraction: منهای
    multiplication: ضرب در
    division: تقسیم بر
    round_0: پاسخ را به نزدیک‌ترین عدد صحیح گرد کنید.
    round_3: پاسخ را تا سه رقم اعشار گرد کنید.
    doubtful: false
  Devanagari:
    language: Hindi
    addition: जमा
    subtraction: घटा
    multiplication: गुणा
    division: भाग
    round_0: उत्तर को निकटतम पूर्णांक तक पूर्णांकित कीजिए।
    round_3: उत्तर को दशमलव के तीन स्थानों तक पूर्णांकित कीजिए।
    doubtful: false
  Bengali:
    language: Bengali
    addition: যোগ
    subtraction: বিয়োগ
    multiplication: গুণ
    division: ভাগ
    round_0: উত্তরটি নিকটতম পূর্ণসংখ্যায় লিখুন।
    round_3: উত্তরটি তিন দশমিক স্থান পর্যন্ত আসন্ন মানে লিখুন।
    doubtful: false
  Khmer:
    language: Khmer
    addition: បូក
    subtraction: ដក
    multiplication: គុណនឹង
    division: ចែកនឹង
    round_0: សូមបង្គត់ចម្លើយទៅជាចំនួនគត់។
    round_3: សូមបង្គត់ចម្លើយត្រឹមបីខ្ទង់ទសភាគ។
    doubtful: false
  Gujarati:
    language: Gujarati
    addition: વત્તા
    subtraction: ઓછા
    multiplication: ગુણ્યા
    division: ભાગ્યા
    round_0: જવાબ સૌથી નજીકના પૂર્ણાંકમાં લખો.
    round_3: જવાબને ત્રણ દશાંશ સ્થળ સુધી રાઉન્ડ કરો.
    doubtful: false
  Oriya:
    language: Odia
    addition: ଯୁକ୍ତ
    subtraction: ବିଯୁକ୍ତ
    multiplication: ଗୁଣନ
    division: ବିଭକ୍ତ
    round_0: ଉତ୍ତରକୁ ନିକଟତମ ପୂର୍ଣ୍ଣ ସଂଖ୍ୟାରେ ଲେଖନ୍ତୁ।
    round_3: ଉତ୍ତରକୁ ତିନି ଦଶମିକ ସ୍ଥାନ ପର୍ଯ୍ୟନ୍ତ ଆସନ୍ନ ମାନରେ ଲେଖନ୍ତୁ।
    doubtful: true
    note: The operator words are formal ones, and schools may use others.
  Malayalam:
    language: Malayalam
    addition: അധികം
    subtraction: ന്യൂനം
    multiplication: ഗുണം
    division: ഭാഗം
    round_0: ഉത്തരം ഏറ്റവും അടുത്ത പൂർണ്ണസംഖ്യയായി എഴുതുക.
    round_3: ഉത്തരം മൂന്ന് ദശാംശസ്ഥാനങ്ങളിലേക്ക് റൗണ്ട് ചെയ്യുക.
    doubtful: true
    note: The operator words are formal ones; speech often borrows the English words.
  Myanmar:
    language: Burmese
    addition: အပေါင်း
    subtraction: အနုတ်
    multiplication: အမြှောက်
    division: အစား
    round_0: အဖြေကို အနီးဆုံး ကိန်းပြည့်အဖြစ် ရေးပါ။
    round_3: အဖြေကို ဒသမ သုံးနေရာအထိ အနီးဆုံးယူပါ။
    doubtful: false
  Telugu:
    language: Telugu
    addition: ప్లస్
    subtraction: మైనస్
    multiplication: గుణకారం
    division: భాగహారం
    round_0: సమాధానాన్ని సమీప పూర్ణ సంఖ్యకు సవరించండి.
    round_3: సమాధానాన్ని మూడు దశాంశ స్థానాలకు సవరించండి.
    doubtful: true
    note: Two operators are English loans, and two are the names of the operations.
  Thai:
    language: Thai
    addition: บวก
    subtraction: ลบ
    multiplication: คูณ
    division: หารด้วย
    round_0: จงปัดคำตอบให้เป็นจำนวนเต็ม
    round_3: จงปัดคำตอบให้เป็นทศนิยมสามตำแหน่ง
    doubtful: false
  Chinese:
    language: Mandarin
    addition: 加
    subtraction: 减
    multiplication: 乘以
    division: 除以
    spaced: false
    round_0: 结果四舍五入，保留整数。
    round_3: 结果四舍五入，保留三位小数。
    doubtful: false
  Kannada:
    language: Kannada
    addition: ಕೂಡಿಸು
    subtraction: ಕಳೆ
    multiplication: ಗುಣಿಸು
    division: ಭಾಗಿಸು
    round_0: ಉತ್ತರವನ್ನು ಹತ್ತಿರದ ಪೂರ್ಣಾಂಕಕ್ಕೆ ಅಂದಾಜಿಸಿ.
    round_3: ಉತ್ತರವನ್ನು ಮೂರು ದಶಮಾಂಶ ಸ್ಥಾನಗಳಿಗೆ ಅಂದಾಜಿಸಿ.
    doubtful: true
    note: The operators are verbs, which would usually follow both operands.
  N’ko:
    language: Maninka
    addition: ߞߊ߬ߝߏ
    subtraction: ߘߐߓߐ
    multiplication: ߛߌ߬ߦߊ
    division: ߕߟߊ
    round_0: ߖߋ߬ߓߌ ߞߍ߫ ߖߊ߬ߕߋ ߘߝߊߣߍ߲ ߘߌ߫
    round_3: ߖߋ߬ߓߌ ߞߍ߫ ߞߎ߲ߕߎ߲ ߦߙߐ ߛߓߊ߬ ߟߊ߫
    doubtful: true
    note: Everyday words stand in for the mathematical terms, and the tone marks are uncertain.
  Tamil:
    language: Tamil
    addition: கூட்டல்
    subtraction: கழித்தல்
    multiplication: பெருக்கல்
    division: வகுத்தல்
    round_0: விடையை அருகிலுள்ள முழு எண்ணுக்கு முழுமையாக்கவும்.
    round_3: விடையை மூன்று தசம இடங்களுக்குத் திருத்தமாக எழுதவும்.
    doubtful: false
  Lao:
    language: Lao
    addition: ບວກ
    subtraction: ລົບ
    multiplication: ຄູນ
    division: ຫານ
    round_0: ຈົ່ງປັດຄຳຕອບໃຫ້ເປັນຈຳນວນຖ້ວນ
    round_3: ຈົ່ງປັດຄຳຕອບໃຫ້ເປັນທົດສະນິຍົມສາມຕຳແໜ່ງ
    doubtful: false
  Ol Chiki:
    language: Santali
    addition: ᱥᱮᱞᱮᱫ
    subtraction: ᱵᱷᱮᱜᱟᱨ
    multiplication: ᱜᱟᱵᱟᱬ
    division: ᱦᱟᱹᱴᱤᱧ
    round_0: ᱛᱮᱞᱟ ᱫᱚ ᱥᱩᱨ ᱯᱩᱨᱟᱹ ᱮᱞ ᱛᱮ ᱚᱞ ᱢᱮ᱾
    round_3: ᱛᱮᱞᱟ ᱫᱚ ᱯᱮ ᱫᱚᱥᱚᱢᱤᱠ ᱴᱷᱟᱶ ᱦᱟᱹᱵᱤᱡ ᱚᱞ ᱢᱮ᱾
    doubtful: true
    note: The instructions paraphrase rounding, and the word for decimal is borrowed.
  Adlam:
    language: Fulani
    addition: 𞤩𞤫𞤴𞤣𞤵
    subtraction: 𞤵𞤧𞤼𞤵
    multiplication: 𞤧𞤮𞤱𞤵
    division: 𞤬𞤫𞤷𞥆𞤵
    round_0: 𞤱𞤭𞤲𞤣𞤵 𞤶𞤢𞥄𞤦𞤢𞤱𞤮𞤤 𞤫 𞤤𞤭𞤥𞤮𞥅𞤪𞤫 𞤼𞤭𞤥𞥆𞤵𞤲𞤣𞤫.
    round_3: 𞤱𞤭𞤲𞤣𞤵 𞤶𞤢𞥄𞤦𞤢𞤱𞤮𞤤 𞤫 𞤲𞤮𞤳𞥆𞤵𞥅𞤶𞤭 𞤼𞤢𞤼𞤭 𞤩𞤢𞥄𞤱𞤮 𞤼𞤮𞤩𞥆𞤫𞤪𞤫.
    doubtful: true
    note: Transliterated from Latin spelling. The instructions paraphrase rounding.
  Balinese:
    language: Balinese
    addition: ᬢᬫ᭄ᬩᬄ
    subtraction: ᬓᬶᬭᬗᬶᬦ᭄
    multiplication: ᬧᬶᬂ
    division: ᬤᬸᬫ᭄
    round_0: ᬩᬸᬦ᭄ᬢᭂᬭᬂ ᬧᬲᬯᬸᬃ ᬤᬤᭀᬲ᭄ ᬯᬶᬮᬗᬦ᭄ ᬩᬸᬮᬢ᭄᭟
    round_3: ᬩᬸᬦ᭄ᬢᭂᬭᬂ ᬧᬲᬯᬸᬃ ᬤᬤᭀᬲ᭄ ᬢᬶᬕ ᬅᬗ᭄ᬓ ᬤᬾᬲᬶᬫᬮ᭄᭟
    doubtful: true
    note: Transliterated from Latin spelling, with Indonesian loans and added spaces.
  Javanese:
    language: Javanese
    addition: ꦢꦶꦠꦩ꧀ꦧꦃ
    subtraction: ꦢꦶꦏꦸꦫꦔꦶ
    multiplication: ꦥꦶꦁ
    division: ꦢꦶꦥꦫ
    round_0: ꦧꦸꦤ꧀ꦢꦼꦂꦤ ꦮꦁꦱꦸꦭꦤ꧀ ꦢꦢꦶ ꦮꦶꦭꦔꦤ꧀ ꦮꦸꦠꦸꦃ꧉
    round_3: ꦧꦸꦤ꧀ꦢꦼꦂꦤ ꦮꦁꦱꦸꦭꦤ꧀ ꦢꦢꦶ ꦠꦼꦭꦸꦁ ꦲꦁꦏ ꦢꦺꦱꦶꦩꦭ꧀꧉
    doubtful: true
    note: Transliterated from Latin spelling, with added spaces.
  Osmanya:
    language: Somali
    addition: 𐒐𐒖𐒌𐒚 𐒆𐒖𐒇𐒖𐒕
    subtraction: 𐒐𐒖𐒌𐒖 𐒃𐒖𐒇𐒖𐒕
    multiplication: 𐒐𐒖𐒌𐒚 𐒊𐒚𐒍𐒂𐒖𐒕
    division: 𐒐𐒝 𐒎𐒖𐒕𐒁𐒘𐒕𐒖𐒕
    round_0: 𐒃𐒖𐒓𐒛𐒁𐒂𐒖 𐒚 𐒈𐒝 𐒌𐒛𐒁𐒘 𐒂𐒘𐒇𐒙 𐒊𐒖𐒒.
    round_3: 𐒃𐒖𐒓𐒛𐒁𐒂𐒖 𐒚 𐒈𐒝 𐒌𐒛𐒁𐒘 𐒈𐒖𐒆𐒆𐒗𐒄 𐒌𐒙𐒆 𐒝 𐒃𐒖𐒃𐒖𐒁 𐒂𐒙𐒁𐒖𐒒𐒐𐒗 𐒖𐒔.
    doubtful: true
    note: Transliterated letter by letter from Latin spelling.
