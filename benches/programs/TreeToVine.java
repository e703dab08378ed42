// Flattens a binary tree into a right-going chain by rotations, then checks that no left child remains.
import org.sosy_lab.sv_benchmarks.Verifier;

public class TreeToVine {
    static class Node {
        Node left;
        Node right;
        boolean settled;
    }

    static Node grow() {
        if (!Verifier.nondetBoolean()) return null;
        Node node = new Node();
        node.left = grow();
        node.right = grow();
        return node;
    }

    static Node flatten(Node root) {
        Node anchor = new Node();
        anchor.right = root;
        Node tail = anchor;
        while (tail.right != null) {
            Node top = tail.right;
            if (top.left == null) {
                assert !top.settled;
                top.settled = true;
                tail = top;
            } else {
                Node child = top.left;
                top.left = child.right;
                child.right = top;
                tail.right = child;
            }
        }
        return anchor.right;
    }

    public static void main(String[] args) {
        for (Node n = flatten(grow()); n != null; n = n.right) {
            assert n.left == null && n.settled;
        }
    }
}
