// Edits text held as two stacks either side of a cursor, and checks that each cell knows its side.
import org.sosy_lab.sv_benchmarks.Verifier;

public class TextZipper {
    enum Side { LEFT, RIGHT }

    static class Cell {
        Side side = Side.LEFT;
        Cell away;
    }

    private Cell left;
    private Cell right;

    void type() {
        Cell cell = new Cell();
        cell.away = left;
        left = cell;
    }

    void moveLeft() {
        Cell cell = left;
        assert cell.side == Side.LEFT;
        left = cell.away;
        cell.away = right;
        cell.side = Side.RIGHT;
        right = cell;
    }

    void moveRight() {
        Cell cell = right;
        assert cell.side == Side.RIGHT;
        right = cell.away;
        cell.away = left;
        cell.side = Side.LEFT;
        left = cell;
    }

    public static void main(String[] args) {
        TextZipper text = new TextZipper();
        while (Verifier.nondetBoolean()) {
            switch (Verifier.nondetInt()) {
                case 0 -> { if (text.left != null) text.moveLeft(); }
                case 1 -> { if (text.right != null) text.moveRight(); }
                case 2 -> { if (text.left != null) text.left = text.left.away; }
                default -> text.type();
            }
        }
        while (text.left != null) {
            text.moveLeft();
        }
        for (Cell c = text.right; c != null; c = c.away) {
            assert c.side == Side.RIGHT;
        }
    }
}
