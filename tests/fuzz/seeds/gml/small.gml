Creator "x"
# note
graph [ directed 1
 node [ id 1 label "&eacute;&#233;&amp;" graphics [ x 1 ] ]
 node [ id 2 label "b
c" ]
 edge [ source 1 target 2 value 2.5 ] edge [ source 2 target 1 weight 1 ] ]
