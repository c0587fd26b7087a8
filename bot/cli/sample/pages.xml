<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" xml:lang="en">
<!-- A made-up wiki about a made-up island, written for the demo. -->
<siteinfo><sitename>Skerrow Wiki</sitename><dbname>skerrowwiki</dbname><base>https://skerrow.example/wiki/Main_Page</base><case>first-letter</case>
<namespaces><namespace key="0" case="first-letter" /><namespace key="14" case="first-letter">Category</namespace></namespaces></siteinfo>

<page><title>Averil Light</title><ns>0</ns><id>1</id>
<revision><id>1</id><timestamp>2026-01-01T00:00:00Z</timestamp><contributor><username>Sample</username></contributor><model>wikitext</model><format>text/x-wiki</format>
<text xml:space="preserve">{{Short description|Lighthouse on Skerrow}}
'''Averil Light''' is a [[lighthouse]] on the headland beside [[Port Averil]]. The tower was built after the wreck of the ''[[Marigold (ship)|Marigold]]''. Its lamp shines through a Fresnel lens, whose rings of glass throw the beam twenty miles out to sea.

[[Category:Places]]</text></revision></page>

<page><title>Basalt</title><ns>0</ns><id>2</id>
<revision><id>2</id><timestamp>2026-01-01T00:00:00Z</timestamp><contributor><username>Sample</username></contributor><model>wikitext</model><format>text/x-wiki</format>
<text xml:space="preserve">{{Short description|Dark, fine-grained volcanic rock}}
'''Basalt''' is a dark, fine-grained rock that forms when [[lava]] cools quickly. A thick flow shrinks as it cools, and cracks into six-sided columns.

Basalt is the commonest rock of a [[volcano]] in the sea. It makes the cliffs of [[Skerrow]], where the columns of the [[Organ Cliffs]] are the best known. Crushed basalt from [[Harrow Quarry]] is used for roads and sea walls.

[[Category:Geology]]</text></revision></page>

<page><title>Coast Path</title><ns>0</ns><id>3</id>
<revision><id>3</id><timestamp>2026-01-01T00:00:00Z</timestamp><contributor><username>Sample</username></contributor><model>wikitext</model><format>text/x-wiki</format>
<text xml:space="preserve">{{Short description|Footpath round Skerrow}}
The '''Coast Path''' goes round [[Skerrow]] in two days. From [[Port Averil]] it passes [[Averil Light]], the [[Organ Cliffs]] and [[Teal Marsh]]. Walkers should check the [[tide]] before they cross the dam of the [[Linn Mill]].

[[Category:Places]]</text></revision></page>

<page><title>Fresnel lens</title><ns>0</ns><id>4</id>
<revision><id>4</id><timestamp>2026-01-01T00:00:00Z</timestamp><contributor><username>Sample</username></contributor><model>wikitext</model><format>text/x-wiki</format>
<text xml:space="preserve">{{Short description|Thin lens made of rings of glass}}
A '''Fresnel lens''' is made of rings of glass, and so is far lighter than a solid lens of the same power. It gathers the light of a lamp into a beam, which lets a [[lighthouse]] be seen many miles out to sea.

[[Category:Ships]]</text></revision></page>

<page><title>Gannet</title><ns>0</ns><id>5</id>
<revision><id>5</id><timestamp>2026-01-01T00:00:00Z</timestamp><contributor><username>Sample</username></contributor><model>wikitext</model><format>text/x-wiki</format>
<text xml:space="preserve">{{Short description|Large diving seabird}}
The '''gannet''' is a large white [[seabird]] that dives for fish from a great height. It follows the shoals of [[herring]], and nests in a dense colony on bare rock such as the [[Gannet Stack]].

[[Category:Birds]]</text></revision></page>

<page><title>Gannet Stack</title><ns>0</ns><id>6</id>
<revision><id>6</id><timestamp>2026-01-01T00:00:00Z</timestamp><contributor><username>Sample</username></contributor><model>wikitext</model><format>text/x-wiki</format>
<text xml:space="preserve">{{Short description|Sea stack off Skerrow}}
The '''Gannet Stack''' is a pillar of [[basalt]] off the north coast of [[Skerrow]]. It holds a colony of four thousand [[gannet]]s, and other [[seabird]]s nest lower down. In autumn, grey seals haul out on the rocks at its foot to have their pups. The ''[[Marigold (ship)|Marigold]]'' was wrecked here.

[[Category:Places]]</text></revision></page>

<page><title>Grey seal</title><ns>0</ns><id>7</id>
<revision><id>7</id><timestamp>2026-01-01T00:00:00Z</timestamp><contributor><username>Sample</username></contributor><model>wikitext</model><format>text/x-wiki</format>
<text xml:space="preserve">{{Short description|Large seal of northern coasts}}
The '''grey seal''' is a large seal with a long nose. It hunts [[herring]] and [[sand eel]]s, and hauls out on rocks in autumn to have its white pups. The seals of [[Skerrow]] breed below the [[Gannet Stack]] and feed in the [[kelp forest]].

[[Category:Mammals]]</text></revision></page>

<page><title>Harrow Quarry</title><ns>0</ns><id>8</id>
<revision><id>8</id><timestamp>2026-01-01T00:00:00Z</timestamp><contributor><username>Sample</username></contributor><model>wikitext</model><format>text/x-wiki</format>
<text xml:space="preserve">{{Short description|Stone quarry on Skerrow}}
'''Harrow Quarry''' lies on the west side of [[Mount Harrow]]. It works a thick flow of basalt, whose columns split into ready-made blocks of rock.

Its stone built the harbour wall at [[Port Averil]] and the tower of [[Averil Light]]. A foreman once wrote, "a volcano did half of our work for us".

[[Category:Industry]]</text></revision></page>

<page><title>Herring</title><ns>0</ns><id>9</id>
<revision><id>9</id><timestamp>2026-01-01T00:00:00Z</timestamp><contributor><username>Sample</username></contributor><model>wikitext</model><format>text/x-wiki</format>
<text xml:space="preserve">{{Short description|Shoaling fish of northern seas}}
The '''herring''' is an oily silver fish that swims in great shoals. Boats from [[Port Averil]] catch it at night with nets. Most of the catch is salted, or split and hung in a [[smokehouse]] to make [[kipper]]s. The [[gannet]] and the [[grey seal]] hunt it too.

[[Category:Fish]]</text></revision></page>

<page><title>Kelp forest</title><ns>0</ns><id>10</id>
<revision><id>10</id><timestamp>2026-01-01T00:00:00Z</timestamp><contributor><username>Sample</username></contributor><model>wikitext</model><format>text/x-wiki</format>
<text xml:space="preserve">{{Short description|Underwater stand of large seaweed}}
A '''kelp forest''' is a stand of tall brown seaweed on rocks below the low [[tide]]. It shelters crabs and young fish, and so draws the [[otter]] and the [[grey seal]].

[[Category:Habitats]]</text></revision></page>

<page><title>Kipper</title><ns>0</ns><id>11</id>
<revision><id>11</id><timestamp>2026-01-01T00:00:00Z</timestamp><contributor><username>Sample</username></contributor><model>wikitext</model><format>text/x-wiki</format>
<text xml:space="preserve">{{Short description|Split and smoked herring}}
A '''kipper''' is a [[herring]] that has been split, salted and hung in cool smoke. Those of [[Port Averil]] hang for two days in a smokehouse over a slow fire, and take their taste from the [[peat]].

[[Category:Industry]]</text></revision></page>

<page><title>Kittiwake</title><ns>0</ns><id>12</id>
<revision><id>12</id><timestamp>2026-01-01T00:00:00Z</timestamp><contributor><username>Sample</username></contributor><model>wikitext</model><format>text/x-wiki</format>
<text xml:space="preserve">{{Short description|Cliff-nesting gull}}
The '''kittiwake''' is a small gull, named for its call. This [[seabird]] builds a nest of mud and weed on narrow ledges, as at the [[Organ Cliffs]]. It picks sand eels from the surface of the sea, and a colony raises few chicks in a year when those fish are scarce.

[[Category:Birds]]</text></revision></page>

<page><title>Lava</title><ns>0</ns><id>13</id>
<revision><id>13</id><timestamp>2026-01-01T00:00:00Z</timestamp><contributor><username>Sample</username></contributor><model>wikitext</model><format>text/x-wiki</format>
<text xml:space="preserve">{{Short description|Molten rock from a volcano}}
'''Lava''' is molten rock that flows from a [[volcano]]. Runny lava spreads in sheets and cools into [[basalt]], while stiff lava may freeze as [[obsidian]]. A flow whose crust hardens first can drain away and leave a cave.

[[Category:Geology]]</text></revision></page>

<page><title>Lifeboat</title><ns>0</ns><id>14</id>
<revision><id>14</id><timestamp>2026-01-01T00:00:00Z</timestamp><contributor><username>Sample</username></contributor><model>wikitext</model><format>text/x-wiki</format>
<text xml:space="preserve">{{Short description|Boat kept for rescues at sea}}
A '''lifeboat''' is kept ready in a harbour to save the crew of a ship in a storm or a wreck. That of [[Port Averil]] is crewed by fishermen, and was bought after the loss of the ''[[Marigold (ship)|Marigold]]''.

[[Category:Ships]]</text></revision></page>

<page><title>Lighthouse</title><ns>0</ns><id>15</id>
<revision><id>15</id><timestamp>2026-01-01T00:00:00Z</timestamp><contributor><username>Sample</username></contributor><model>wikitext</model><format>text/x-wiki</format>
<text xml:space="preserve">{{Short description|Tower with a light that guides ships}}
A '''lighthouse''' is a tower whose lamp guides ships past rocks at night. A [[Fresnel lens]] gathers the light into a beam. [[Averil Light]] is the only one on [[Skerrow]].

[[Category:Ships]]</text></revision></page>

<page><title>Linn Mill</title><ns>0</ns><id>16</id>
<revision><id>16</id><timestamp>2026-01-01T00:00:00Z</timestamp><contributor><username>Sample</username></contributor><model>wikitext</model><format>text/x-wiki</format>
<text xml:space="preserve">{{Short description|Mill on Skerrow}}
The '''Linn Mill''' stands on a dam at the mouth of the [[River Linn]], beside [[Teal Marsh]]. It is a tidal mill, whose pond fills as the sea rises and turns the wheel as it falls. It grinds barley from [[Nethercombe]] for about five hours of each [[tide]].

[[Category:Industry]]</text></revision></page>

<page><title>Marigold (ship)</title><ns>0</ns><id>17</id>
<revision><id>17</id><timestamp>2026-01-01T00:00:00Z</timestamp><contributor><username>Sample</username></contributor><model>wikitext</model><format>text/x-wiki</format>
<text xml:space="preserve">{{Short description|Sailing ship wrecked off Skerrow}}
The '''''Marigold''''' was a sailing ship that struck the [[Gannet Stack]] in a winter storm. Fishermen from [[Port Averil]] rowed out and saved half of her crew. The wreck led the island to buy a [[lifeboat]] and to build [[Averil Light]].

[[Category:Ships]]</text></revision></page>

<page><title>Mount Harrow</title><ns>0</ns><id>18</id>
<revision><id>18</id><timestamp>2026-01-01T00:00:00Z</timestamp><contributor><username>Sample</username></contributor><model>wikitext</model><format>text/x-wiki</format>
<text xml:space="preserve">{{Short description|Extinct volcano on Skerrow}}
'''Mount Harrow''' is an extinct [[volcano]] and the highest point of [[Skerrow]]. Its slopes are sheets of [[basalt]], and a seam of obsidian crops out below the summit, where stiff [[lava]] cooled into black glass.

== Uses ==
The [[River Linn]] rises on its east side. Islanders cut peat on the moor, graze sheep for their [[wool]], and take stone from [[Harrow Quarry]].

[[Category:Places]]</text></revision></page>

<page><title>Nethercombe</title><ns>0</ns><id>19</id>
<revision><id>19</id><timestamp>2026-01-01T00:00:00Z</timestamp><contributor><username>Sample</username></contributor><model>wikitext</model><format>text/x-wiki</format>
<text xml:space="preserve">{{Short description|Farming village on Skerrow}}
'''Nethercombe''' is a farming village on the [[River Linn]], in the south of [[Skerrow]]. Its people grow barley, cut [[peat]] and weave [[wool]]. A lane leads up to the [[Nine Sisters]].

[[Category:Places]]</text></revision></page>

<page><title>Nine Sisters</title><ns>0</ns><id>20</id>
<revision><id>20</id><timestamp>2026-01-01T00:00:00Z</timestamp><contributor><username>Sample</username></contributor><model>wikitext</model><format>text/x-wiki</format>
<text xml:space="preserve">{{Short description|Ancient monument on Skerrow}}
The '''Nine Sisters''' are a stone circle on the moor above [[Nethercombe]]. Each standing stone is a single column of [[basalt]], and the ring is set to face the midwinter sunrise. Blades of [[obsidian]] were found buried at its centre.

[[Category:Places]]</text></revision></page>

<page><title>Obsidian</title><ns>0</ns><id>21</id>
<revision><id>21</id><timestamp>2026-01-01T00:00:00Z</timestamp><contributor><username>Sample</username></contributor><model>wikitext</model><format>text/x-wiki</format>
<text xml:space="preserve">{{Short description|Volcanic glass}}
'''Obsidian''' is a black glass that forms when stiff [[lava]] cools too fast for crystals to grow. It breaks with a sharp edge. The first people on [[Skerrow]] made blades from the obsidian of [[Mount Harrow]], and left some in a [[stone circle]], the [[Nine Sisters]].

[[Category:Geology]]</text></revision></page>

<page><title>Organ Cliffs</title><ns>0</ns><id>22</id>
<revision><id>22</id><timestamp>2026-01-01T00:00:00Z</timestamp><contributor><username>Sample</username></contributor><model>wikitext</model><format>text/x-wiki</format>
<text xml:space="preserve">{{Short description|Sea cliffs on the north coast of Skerrow}}
The '''Organ Cliffs''' run for three miles along the north coast of [[Skerrow]].&lt;ref&gt;Notes on basalt and other island rocks.&lt;/ref&gt; They are made of basalt, which cooled into six-sided columns that look like organ pipes.

== Geology ==
The rock began as lava from the [[volcano]] that is now [[Mount Harrow]]. Waves have cut caves along the joints between the basalt columns.

== Wildlife ==
Puffins nest in the turf along the top, and the ledges hold a noisy colony of [[kittiwake]]s. The [[Coast Path]] keeps well back from the burrows.

[[Category:Places]]</text></revision></page>

<page><title>Otter</title><ns>0</ns><id>23</id>
<revision><id>23</id><timestamp>2026-01-01T00:00:00Z</timestamp><contributor><username>Sample</username></contributor><model>wikitext</model><format>text/x-wiki</format>
<text xml:space="preserve">{{Short description|Fish-eating mammal of rivers and coasts}}
The '''otter''' is a slim, web-footed mammal that hunts fish and crabs. It rests in a holt among roots on a river bank. On [[Skerrow]], otters hold the whole [[River Linn]] and the creeks of [[Teal Marsh]], and some fish in the kelp forest at low tide.

[[Category:Mammals]]</text></revision></page>

<page><title>Peat</title><ns>0</ns><id>24</id>
<revision><id>24</id><timestamp>2026-01-01T00:00:00Z</timestamp><contributor><username>Sample</username></contributor><model>wikitext</model><format>text/x-wiki</format>
<text xml:space="preserve">{{Short description|Fuel made of partly rotted plants}}
'''Peat''' is a brown soil of partly rotted moss that builds up in a wet moor. Cut and dried, it burns slowly with a sweet smoke. The peat of [[Mount Harrow]] heats the houses of [[Nethercombe]] and fires each [[smokehouse]] on [[Skerrow]].

[[Category:Industry]]</text></revision></page>

<page><title>Port Averil</title><ns>0</ns><id>25</id>
<revision><id>25</id><timestamp>2026-01-01T00:00:00Z</timestamp><contributor><username>Sample</username></contributor><model>wikitext</model><format>text/x-wiki</format>
<text xml:space="preserve">{{Short description|Harbour village on Skerrow}}
'''Port Averil''' is the harbour and larger village of [[Skerrow]]. It grew up around the [[herring]] fishery, and is known for the kippers that hang in each [[smokehouse]] along the quay.

== Harbour ==
The [[Skerrow Ferry]] berths behind a wall of stone from [[Harrow Quarry]]. A lifeboat has been kept here since the wreck of the ''[[Marigold (ship)|Marigold]]'', and [[Averil Light]] marks the way in.

[[Category:Places]]</text></revision></page>

<page><title>Puffin</title><ns>0</ns><id>26</id>
<revision><id>26</id><timestamp>2026-01-01T00:00:00Z</timestamp><contributor><username>Sample</username></contributor><model>wikitext</model><format>text/x-wiki</format>
<text xml:space="preserve">{{Short description|Seabird with a striped bill}}
The '''puffin''' is a small black and white [[seabird]] with a striped bill. Puffins nest in burrows in the turf on top of cliffs, and feed their one chick on [[sand eel]]s.

The largest colony on [[Skerrow]] is at the [[Organ Cliffs]]. A few pairs nest on the [[Gannet Stack]].

[[Category:Birds]]</text></revision></page>

<page><title>River Linn</title><ns>0</ns><id>27</id>
<revision><id>27</id><timestamp>2026-01-01T00:00:00Z</timestamp><contributor><username>Sample</username></contributor><model>wikitext</model><format>text/x-wiki</format>
<text xml:space="preserve">{{Short description|River on Skerrow}}
The '''River Linn''' rises on [[Mount Harrow]] and flows south past [[Nethercombe]] to the sea at [[Teal Marsh]].

== Wildlife ==
Otters hunt fish along the whole river, and have a holt in the bank below the bridge. One otter was tagged in spring.

== Mills ==
Its water once drove the looms that wove the island's [[wool]]. At its mouth stands the [[Linn Mill]].

[[Category:Places]]</text></revision></page>

<page><title>Salt marsh</title><ns>0</ns><id>28</id>
<revision><id>28</id><timestamp>2026-01-01T00:00:00Z</timestamp><contributor><username>Sample</username></contributor><model>wikitext</model><format>text/x-wiki</format>
<text xml:space="preserve">{{Short description|Coastal grassland flooded by the tide}}
A '''salt marsh''' is low grassland on sheltered mud that the [[tide]] floods. Only plants that bear salt, such as [[samphire]], grow between its creeks. [[Teal Marsh]] is an example.

[[Category:Habitats]]</text></revision></page>

<page><title>Samphire</title><ns>0</ns><id>29</id>
<revision><id>29</id><timestamp>2026-01-01T00:00:00Z</timestamp><contributor><username>Sample</username></contributor><model>wikitext</model><format>text/x-wiki</format>
<text xml:space="preserve">{{Short description|Edible plant of salt marshes}}
'''Samphire''' is a fleshy green plant that grows on the bare mud of a [[salt marsh]]. It is gathered at low [[tide]] in summer and eaten with fish. On [[Skerrow]] it grows only at [[Teal Marsh]].

[[Category:Habitats]]</text></revision></page>

<page><title>Sand eel</title><ns>0</ns><id>30</id>
<revision><id>30</id><timestamp>2026-01-01T00:00:00Z</timestamp><contributor><username>Sample</username></contributor><model>wikitext</model><format>text/x-wiki</format>
<text xml:space="preserve">{{Short description|Small burrowing fish}}
A '''sand eel''' is a thin silver fish that hides in the sand of the sea bed. Its shoals are the chief food of the [[puffin]], the [[kittiwake]] and many another [[seabird]], whose chicks starve when the fish are scarce.

[[Category:Fish]]</text></revision></page>

<page><title>Seabird</title><ns>0</ns><id>31</id>
<revision><id>31</id><timestamp>2026-01-01T00:00:00Z</timestamp><contributor><username>Sample</username></contributor><model>wikitext</model><format>text/x-wiki</format>
<text xml:space="preserve">{{Short description|Bird that lives from the sea}}
A '''seabird''' finds its food at sea and comes to land only to nest, most often in a colony on cliffs. The [[puffin]], the [[kittiwake]] and the [[gannet]] all breed on [[Skerrow]]. They live on small fish such as the [[sand eel]] and the [[herring]].

[[Category:Birds]]</text></revision></page>

<page><title>Skerrow</title><ns>0</ns><id>32</id>
<revision><id>32</id><timestamp>2026-01-01T00:00:00Z</timestamp><contributor><username>Sample</username></contributor><model>wikitext</model><format>text/x-wiki</format>
<text xml:space="preserve">{{Short description|Island in a northern sea}}
'''Skerrow''' is a small island with two villages, [[Port Averil]] and [[Nethercombe]]. It was built by an old [[volcano]], and is ringed by cliffs and marshes.

== Landscape ==
The north coast ends in the [[Organ Cliffs]], and the [[River Linn]] drains south into [[Teal Marsh]]. [[Mount Harrow]] is the highest point. The [[Gannet Stack]] stands offshore.

== Economy ==
Islanders live by the [[herring]] fishery, by [[wool]] and by visitors who come for the [[Coast Path]]. The [[Skerrow Ferry]] sails twice a day.

[[Category:Places]]</text></revision></page>

<page><title>Skerrow Ferry</title><ns>0</ns><id>33</id>
<revision><id>33</id><timestamp>2026-01-01T00:00:00Z</timestamp><contributor><username>Sample</username></contributor><model>wikitext</model><format>text/x-wiki</format>
<text xml:space="preserve">{{Short description|Ferry service to Skerrow}}
The '''Skerrow Ferry''' sails twice a day from the mainland to [[Port Averil]]. In summer it goes round by the [[Organ Cliffs]], so that passengers can watch the [[seabird]]s.

[[Category:Ships]]</text></revision></page>

<page><title>Smokehouse</title><ns>0</ns><id>34</id>
<revision><id>34</id><timestamp>2026-01-01T00:00:00Z</timestamp><contributor><username>Sample</username></contributor><model>wikitext</model><format>text/x-wiki</format>
<text xml:space="preserve">{{Short description|Building for curing fish with smoke}}
A '''smokehouse''' is a tall shed in which fish hang over a slow fire. On [[Skerrow]] the fire is of [[peat]], and the fish is [[herring]], which comes out as [[kipper]]s. Three still work in [[Port Averil]].

[[Category:Industry]]</text></revision></page>

<page><title>Stone circle</title><ns>0</ns><id>35</id>
<revision><id>35</id><timestamp>2026-01-01T00:00:00Z</timestamp><contributor><username>Sample</username></contributor><model>wikitext</model><format>text/x-wiki</format>
<text xml:space="preserve">{{Short description|Prehistoric ring of standing stones}}
A '''stone circle''' is a prehistoric ring of standing stones. Many are set to face the sunrise at midsummer or midwinter, and some have offerings buried at the centre. The [[Nine Sisters]] are the only one on [[Skerrow]].

[[Category:History]]</text></revision></page>

<page><title>Teal Marsh</title><ns>0</ns><id>36</id>
<revision><id>36</id><timestamp>2026-01-01T00:00:00Z</timestamp><contributor><username>Sample</username></contributor><model>wikitext</model><format>text/x-wiki</format>
<text xml:space="preserve">{{Short description|Nature reserve on Skerrow}}
'''Teal Marsh''' is a nature reserve at the mouth of the [[River Linn]]. It is the only salt marsh on [[Skerrow]], and the [[tide]] floods its creeks and mud twice a day.

In summer, people from [[Nethercombe]] gather [[samphire]] here. The [[otter]] is often seen from the [[Coast Path]].

[[Category:Places]]</text></revision></page>

<page><title>Tide</title><ns>0</ns><id>37</id>
<revision><id>37</id><timestamp>2026-01-01T00:00:00Z</timestamp><contributor><username>Sample</username></contributor><model>wikitext</model><format>text/x-wiki</format>
<text xml:space="preserve">{{Short description|Daily rise and fall of the sea}}
The '''tide''' is the rise and fall of the sea twice a day. It floods the [[salt marsh]], bares the top of the [[kelp forest]], and can drive a [[tide mill]].

[[Category:Habitats]]</text></revision></page>

<page><title>Tide mill</title><ns>0</ns><id>38</id>
<revision><id>38</id><timestamp>2026-01-01T00:00:00Z</timestamp><contributor><username>Sample</username></contributor><model>wikitext</model><format>text/x-wiki</format>
<text xml:space="preserve">{{Short description|Mill driven by the tide}}
A '''tide mill''' traps the rising [[tide]] in a pond behind a dam, and lets the water out through a wheel as the sea falls. The miller's hours shift with the tide. The [[Linn Mill]] still grinds barley in this way.

[[Category:Industry]]</text></revision></page>

<page><title>Volcano</title><ns>0</ns><id>39</id>
<revision><id>39</id><timestamp>2026-01-01T00:00:00Z</timestamp><contributor><username>Sample</username></contributor><model>wikitext</model><format>text/x-wiki</format>
<text xml:space="preserve">{{Short description|Opening through which molten rock erupts}}
A '''volcano''' is an opening in the ground through which [[lava]], ash and gas erupt. Layer upon layer of [[basalt]] can raise an island from the sea floor. [[Mount Harrow]] is the worn stump of one.

[[Category:Geology]]</text></revision></page>

<page><title>Wool</title><ns>0</ns><id>40</id>
<revision><id>40</id><timestamp>2026-01-01T00:00:00Z</timestamp><contributor><username>Sample</username></contributor><model>wikitext</model><format>text/x-wiki</format>
<text xml:space="preserve">{{Short description|Fibre from sheep}}
'''Wool''' is the fleece of sheep, spun into yarn. The sheep of [[Skerrow]] graze on [[Mount Harrow]], and the looms of [[Nethercombe]] weave their wool into a heavy cloth.

[[Category:Industry]]</text></revision></page>

<page><title>Tidal mill</title><ns>0</ns><id>41</id><redirect title="Tide mill" />
<revision><id>41</id><timestamp>2026-01-01T00:00:00Z</timestamp><contributor><username>Sample</username></contributor><model>wikitext</model><format>text/x-wiki</format>
<text xml:space="preserve">#REDIRECT [[Tide mill]]</text></revision></page>

<page><title>Gray seal</title><ns>0</ns><id>42</id><redirect title="Grey seal" />
<revision><id>42</id><timestamp>2026-01-01T00:00:00Z</timestamp><contributor><username>Sample</username></contributor><model>wikitext</model><format>text/x-wiki</format>
<text xml:space="preserve">#REDIRECT [[Grey seal]]</text></revision></page>

<page><title>Saltmarsh</title><ns>0</ns><id>43</id><redirect title="Salt marsh" />
<revision><id>43</id><timestamp>2026-01-01T00:00:00Z</timestamp><contributor><username>Sample</username></contributor><model>wikitext</model><format>text/x-wiki</format>
<text xml:space="preserve">#REDIRECT [[Salt marsh]]</text></revision></page>
</mediawiki>
