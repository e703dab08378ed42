; Possibly empty list segments and rings, as SL-COMP writes them.
(set-logic QF_SHID)

(declare-sort RefNode 0)
(declare-datatypes ((Node 0)) (((c_Node (next RefNode)))))
(declare-heap (RefNode Node))

(define-fun-rec ls ((a RefNode) (b RefNode)) Bool
  (or (and (= a b) (_ emp RefNode Node))
      (exists ((x RefNode)) (sep (pto a (c_Node x)) (ls x b)))))

(define-fun ring ((a RefNode)) Bool
  (exists ((x RefNode)) (sep (pto a (c_Node x)) (ls x a))))
