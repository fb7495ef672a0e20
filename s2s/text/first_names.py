"""Common first names, mostly from Faker's en_US, en_GB, en_NZ and fr_FR lists (MIT licence).

Names that more often denote a month, a place or an abstract noun (April, Jordan, Hope) are
omitted. Unisex names are not listed as feminine.
"""

_FEMININE = """
    Aaliyah Abbie Abby Abigail Addison Adriana Adrienne Adèle Adélaïde Agathe Agnes Agnès Aimee
    Aimée Aisha Alana Aleisha Alejandra Alexa Alexandra Alice Alicia Alisha Alison Alix Allison
    Alyssa Amaia Amanda Amber Amelia Amy Amélie Ana Anahera Anastasie Anaïs Andrea Andrée Angela
    Angelica Angelina Angie Anika Anita Ann Anna Annabelle Anne Annette Annie Anouk Antoinette
    Arabella Aria Ariana Ariel Arnaude Aroha Ashlee Ashleigh Ashley Astrid Ataahua Audrey Aurore
    Aurélie Ava Awhina Ayla Barbara Becky Belinda Bella Bernadette Beth Bethan Bethany Betty
    Beverley Beverly Bianca Billie Bonnie Brandi Brandy Breanna Brenda Briana Brianna Bridget
    Brigitte Britney Brittney Bronwyn Brooke Caitlin Caitlyn Camille Candace Candice Capucine
    Carla Carly Carmen Carol Carole Caroline Carolyn Carrie Cassandra Cassidy Cassie Catherine
    Cathy Chantal Chantelle Charlene Charlotte Chelsea Chelsey Cherie Cheryl Cheyenne Chloe
    Christelle Christiane Christie Christina Christine Christy Cindy Claire Clara Clare Claudia
    Claudine Clémence Colette Colleen Connie Corinne Courtney Cristina Crystal Cynthia Cécile
    Célina Céline Daisy Dana Danielle Darlene Deanna Debbie Deborah Debra Denise Desiree Diana
    Diane Dianne Donna Doris Dorothy Dorothée Edith Eileen Eilish Elaine Eleanor Elena Elise
    Elizabeth Ella Ellen Ellie Elsie Emilia Emily Emma Emmanuelle Erica Erika Erin Esther Eva
    Eve Evelyn Evie Fatima Felicia Fiona Frances Francesca Frankie Françoise Freya Frédérique
    Gabriela Gabriella Gabrielle Gail Gaylene Gemma Geneviève Georgina Geraldine Gillian Gina
    Glenda Glenys Gloria Grace Gwendolyn Hailey Haley Hana Hannah Harper Harriet Hayley Hazel
    Heather Heidi Helen Henriette Hilary Hinewai Hollie Holly Hortense Huia Hélène Imogen Indi
    Inès Irene Iris Isabel Isabella Isabelle Isla Isobel Ivy Jackie Jaclyn Jacqueline Jade Jane
    Janet Janette Janice Janine Jasmin Jasmine Jayne Jeanette Jeanne Jeannine Jemma Jenna
    Jennifer Jenny Jessica Jessie Jill Jillian Jo Joan Joann Joanna Joanne Jocelyn Jodi Jodie
    Jody Jolene Jorja Josephine Josette Joséphine Joyce Judith Judy Julia Julie Juliette Justine
    Kaia Kaitlin Kaitlyn Kara Karen Kari Karina Karla Karyn Kate Katelyn Katherine Kathleen
    Kathryn Kathy Katie Katrina Katy Kay Kaye Kayla Kaylee Kayleigh Keira Kelli Kellie Kelly
    Kelsey Kendra Kerri Khloe Kiara Kim Kimberley Kimberly Kiri Kirsten Kirsty Kora Krista
    Kristen Kristi Kristie Kristin Kristina Kristine Kristy Krystal Kyla Kylie Lacey Laetitia
    Latasha Latoya Laura Laure Lauren Laurence Laurie Layla Leah Leanne Leila Lena Leonie Lesley
    Leslie Libby Lilly Lily Linda Lindsay Lindsey Lisa Liz Lois Lola Loretta Lori Louise Luce
    Lucia Lucie Lucy Lydia Lynda Lynette Lynley Lynn Lynne Lynnette Mackenzie Maddison Madeleine
    Madeline Madison Maggie Mahi Maia Makayla Mallory Mandy Manon Maraea Marcelle Marcia Maree
    Mareikura Margaret Margaud Margaux Margot Marguerite Maria Mariah Marian Marianne Marie
    Marilyn Marion Marisa Marissa Martha Marthe Martine Mary Maryse Mathilde Matilda Maureen
    Maya Mckenzie Meagan Meg Megan Meghan Mei Melanie Melinda Melissa Melody Mereana Meredith
    Mia Michaela Michele Michelle Michèle Mikaela Mikayla Mila Millie Mindy Miranda Miriama
    Misty Molly Monica Monique Mya Nadine Nancy Naomi Natalie Natasha Nath Nathalie Nevaeh
    Ngaire Nia Niamh Nichole Nicola Nicole Nikki Nina Nora Norma Noémi Océane Odette Olga Olive
    Olivia Olivie Paige Pam Pamela Patricia Patty Paula Paulette Pauline Payton Peggy Penelope
    Penny Peyton Philippa Phoebe Phyllis Piper Pippa Poppy Priscilla Priya Pénélope Rachael
    Rachel Rachelle Raewyn Rebecca Rebekah Regina Renee Renée Rhonda Ria Rita Roberta Robyn
    Rochelle Rose Rosemary Rosie Ruby Ruth Sabine Sabrina Sadie Sally Samantha Sandra Sandy Sara
    Sarah Sasha Scarlett Selena Shakira Shania Shannon Shari Sharlene Sharon Shawna Sheena
    Sheila Shelby Shelia Shelley Shelly Sheree Sheri Sherri Sherry Sheryl Shirley Shona Sian
    Sienna Simone Sinead Skye Skyla Skylar Sofia Sonia Sonya Sophia Sophie Stacey Stacie Stacy
    Stefanie Stella Stephanie Stéphanie Sue Susan Susanne Susie Suzanne Sylvia Sylvie Tabitha
    Tamara Tami Tammie Tammy Tania Tanya Tara Tasha Tayla Tegan Teresa Terina Terri Tessa Thea
    Theresa Thérèse Tia Tiana Tiffany Tina Toni Tonya Tori Tracey Traci Tracie Tracy Tricia Tui
    Tyla Valerie Valérie Vanessa Veronica Vicki Vickie Vicky Victoria Violet Virginie Vivienne
    Véronique Waimarie Wanda Wendy Whitney Wikitoria Willow Yesenia Yolanda Yuki Yvette Yvonne
    Zara Zoe Zoey Zoé Édith Élisabeth Élise Élodie Éléonore Émilie
"""
_OTHER = """
    Aaron Abdul Adam Adrian Adrien Ahmed Aidan Aiden Aimé Al Alain Alan Albert Alec Alejandro
    Alex Alexander Alexandre Alexis Alfred Ali Alistair Allan Allen Alphonse Alvin Anaru Andre
    Andres Andrew André Andy Angus Anthony Antoine Antonio Antony Archer Archie Ari Ariki Arlo
    Arthur Asher Ashton Auguste Augustin Austin Bailey Barry Beau Beauden Ben Benjamin Benoît
    Bernard Bertrand Bevan Bill Billy Blair Blake Bob Bobby Bodhi Brad Bradley Brady Brandon
    Braxton Brayden Brendan Brendon Brent Brett Brian Brodie Bruce Bryan Bryce Caleb Callum
    Calvin Cameron Campbell Carl Carlos Carter Casey Cesar Charles Charlie Chase Chris
    Christophe Christopher Chuck Clarence Claude Clayton Clifford Clinton Clive Cody Cohen Cole
    Colin Collin Colton Connor Conor Cooper Corey Cory Craig Cristian Curtis Dale Dalton Damian
    Damien Damon Dan Daniel Danny Darin Darius Darrell Darren Darrin Darryl Darryn Daryl Dave
    David Dean Declan Denis Dennis Derek Derrick Desmond Devin Dillon Dion Dominic Don Donald
    Doug Douglas Drew Duane Duncan Dustin Dwayne Dylan Ed Eddie Edgar Eduardo Edward Edwin Eli
    Elijah Elliot Elliott Emmanuel Eric Erik Ernest Ethan Eugene Eugène Evan Ezra Felix Fernando
    Finn Fletcher Flynn Francis Franck Frank Franklin François Fraser Fred Frederick Frédéric
    Gabriel Gareth Garrett Garry Gary Gavin Gene Geoffrey George Georges Gerald Gerard Gilbert
    Gilles Glen Glenn Gordon Graeme Graham Grant Grayson Greg Gregg Gregory Grégoire Guillaume
    Guy Gérard Hamish Hans Harley Harold Harrison Harry Harvey Hayden Hector Hemi Henri Henry
    Herbert Hoani Honoré Howard Hugh Hugo Hugues Hunter Iain Ian Ihaia Isaac Isaiah Ivan Jack
    Jackson Jacob Jacques Jaime Jake Jakob James Jamie Jared Jarrod Jason Jasper Javier Jaxon
    Jay Jayden Jean Jeff Jeffery Jeffrey Jeremiah Jeremy Jermaine Jerome Jerry Jesse Jim Jimmy
    Joe Joel John Johnathan Johnny Jon Jonathan Jonathon Jorge Jose Joseph Josh Joshua Josiah
    Juan Jules Julian Julien Justin Jérôme Kahu Kahurangi Kaleb Kane Karl Kauri Kayden Keanu
    Keegan Keith Kelvin Ken Kenneth Kerry Kevin Kieran Kirk Kristopher Kurt Kyle Lachlan Lance
    Larry Laurent Lawrence Lee Leigh Leo Leon Leonard Leroy Levi Lewis Liam Lincoln Lloyd Logan
    Lonnie Louis Luc Luca Lucas Luis Luka Lukas Luke Léon Malcolm Malik Manaaki Manaia Manawa
    Manuel Marc Marcel Marco Marcus Mario Mark Martin Martyn Marvin Mason Mathew Matiu Matt
    Matthew Matthieu Maurice Max Maxwell Melvin Mervyn Micah Michael Micheal Michel Miguel
    Mikaere Mike Mitchell Mohamed Mohammad Mohammed Morgan Murray Nate Nathan Nathaniel Neil
    Neville Nicholas Nick Nicolas Nigel Nikau Niko Nikora Nixon Noah Noel Oliver Olivier Omar
    Oscar Owen Pablo Parker Pat Patrick Paul Pedro Perry Pete Peter Phil Philip Philippe Phillip
    Pierre Preston Quentin Quinn Raj Ralph Randall Randy Rawiri Ray Raymond Reece Regan Reginald
    René Reuben Rex Rhys Ricardo Richard Rick Rickey Ricky Riley Rob Robert Roberto Robin Rodney
    Roger Roland Ron Ronald Ronnie Rory Ross Roy Ruben Russell Ryan Ryder Rémy Sam Sami Samuel
    Scott Sean Sebastian Sergio Seth Shane Shaun Shawn Shayne Simon Sione Spencer Stanley Stefan
    Stephen Steve Steven Stewart Stuart Stéphane Sébastien Tai Taine Tama Tamati Tane Tangaroa
    Tanner Taylor Ted Terence Terrance Terrence Terry Theo Theodore Thibault Thibaut Thierry
    Thomas Théodore Théophile Tiare Tim Timothy Timothée Toby Todd Tom Tommy Tony Travis Trent
    Trevor Tristan Tyler Tyrone Tyson Vaughan Vernon Victor Vincent Walter Warren Warwick Wayne
    Wesley Will William Willie Wiremu Wyatt Xavier Yves Zac Zacharie Zachary Zane Édouard Émile
    Éric Étienne
"""

FEMININE_NAMES = frozenset(_FEMININE.split())
FIRST_NAMES = FEMININE_NAMES | frozenset(_OTHER.split())
